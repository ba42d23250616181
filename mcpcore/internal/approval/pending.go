package approval

import (
	"crypto/rand"
	"reflect"
	"slices"
	"sync"
	"time"
)

// maxPending bounds the pending writes, each of which holds what the person is shown. The oldest gives way.
const maxPending = 128

// A Verdict is what a person made of a pending write.
type Verdict int

// The verdicts.
const (
	Unanswered Verdict = iota
	Approved
	Declined
)

// A Write awaits an answer that comes apart from any call of it.
type Write[Terms, Shown any] struct {
	Subject Subject
	// Caller tells whose write it is.
	Caller   string
	Terms    Terms
	Shown    Shown
	Lifetime time.Duration

	// Ticket and Expires are set by [Pending.Post].
	Ticket  string
	Expires time.Time
	verdict Verdict
}

// Pending holds at most one write for each subject. The zero value is ready, and it is safe for concurrent use.
type Pending[Terms, Shown any] struct {
	mu     sync.Mutex
	writes []Write[Terms, Shown]
}

// Post returns the write with a ticket that cannot be guessed. A repeat on the same terms keeps the first one's,
// since the person may be looking at that.
func (p *Pending[Terms, Shown]) Post(w Write[Terms, Shown]) Write[Terms, Shown] {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Ticket, w.Expires = rand.Text(), time.Now().Add(w.Lifetime)
	i := p.find(func(earlier Write[Terms, Shown]) bool { return earlier.Subject == w.Subject })
	if i >= 0 {
		if reflect.DeepEqual(p.writes[i].Terms, w.Terms) {
			w.Ticket, w.verdict = p.writes[i].Ticket, p.writes[i].verdict
		}
		p.writes[i] = w
		return w
	}
	if len(p.writes) == maxPending {
		p.writes = slices.Delete(p.writes, 0, 1)
	}
	p.writes = append(p.writes, w)
	return w
}

// Answer gives the one verdict on a write, which then has its lifetime anew to be taken.
// It reports false if there is no such unanswered write among those of the callers that mayAnswer admits.
func (p *Pending[Terms, Shown]) Answer(
	ticket string, verdict Verdict, mayAnswer func(caller string) bool,
) (shown Shown, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := p.find(func(w Write[Terms, Shown]) bool {
		return w.Ticket == ticket && w.verdict == Unanswered && mayAnswer(w.Caller)
	})
	if i < 0 {
		return shown, false
	}
	w := &p.writes[i]
	w.verdict, w.Expires = verdict, time.Now().Add(w.Lifetime)
	return w.Shown, true
}

// Take uses up the verdict on subject, if there is one.
func (p *Pending[Terms, Shown]) Take(subject Subject) (taken Write[Terms, Shown], verdict Verdict) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := p.find(func(w Write[Terms, Shown]) bool { return w.Subject == subject && w.verdict != Unanswered })
	if i < 0 {
		return taken, Unanswered
	}
	taken = p.writes[i]
	p.writes = slices.Delete(p.writes, i, i+1)
	return taken, taken.verdict
}

// Unanswered returns the writes that await a verdict, oldest first.
func (p *Pending[Terms, Shown]) Unanswered() []Write[Terms, Shown] {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropExpired()
	answered := func(w Write[Terms, Shown]) bool { return w.verdict != Unanswered }
	return slices.DeleteFunc(slices.Clone(p.writes), answered)
}

func (p *Pending[Terms, Shown]) find(match func(Write[Terms, Shown]) bool) int {
	p.dropExpired()
	return slices.IndexFunc(p.writes, match)
}

func (p *Pending[Terms, Shown]) dropExpired() {
	now := time.Now()
	p.writes = slices.DeleteFunc(p.writes, func(w Write[Terms, Shown]) bool { return now.After(w.Expires) })
}
