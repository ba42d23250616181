package approval

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pending Pending[int, string]
		post := func(subject byte, terms int) string {
			w := Write[int, string]{Subject: Subject{subject}, Caller: "ann", Terms: terms, Lifetime: time.Minute}
			return pending.Post(w).Ticket
		}
		answer := func(name, ticket, by string, want bool) {
			t.Helper()
			if _, ok := pending.Answer(ticket, Approved, func(caller string) bool { return caller == by }); ok != want {
				t.Errorf("%s: answered %t, want %t", name, ok, want)
			}
		}
		take := func(name string, subject byte, want int) {
			t.Helper()
			taken, verdict := pending.Take(Subject{subject})
			if taken.Terms != want || (verdict == Approved) != (want != 0) {
				t.Errorf("%s: took %d with the verdict %d, want %d", name, taken.Terms, verdict, want)
			}
		}
		first := post(1, 7)
		take("before the answer", 1, 0)
		if post(1, 7) != first {
			t.Error("a repeat on the same terms got another ticket")
		}
		second := post(1, 8)
		answer("a ticket for other terms", first, "ann", false)
		answer("another caller", second, "bob", false)
		answer("its caller", second, "ann", true)
		answer("a second answer", second, "ann", false)
		take("another subject", 2, 0)
		take("the approval", 1, 8)
		take("the approval again", 1, 0)

		late, unused := post(1, 7), post(2, 7)
		answer("in time", unused, "ann", true)
		time.Sleep(time.Minute + time.Second)
		answer("too late", late, "ann", false)
		take("an old approval", 2, 0)

		for subject := range byte(maxPending + 10) {
			post(subject, 1)
		}
		if open := pending.Unanswered(); len(open) != maxPending || open[0].Subject != (Subject{10}) {
			t.Errorf("%d writes are kept, want the last %d", len(open), maxPending)
		}
	})
}
