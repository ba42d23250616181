package replay

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
)

var done = &Reply{Text: "whole", Brief: "brief"}

// begin starts a call as a transport with receipts would.
func begin(ctx context.Context, s *Store, key Key) (*Write, *delivery.Receipt) {
	receipt := delivery.NewReceipt()
	return s.Begin(delivery.NewContext(ctx, receipt), key), receipt
}

func lose(t *testing.T, s *Store, key Key, reply *Reply) {
	w, receipt := begin(t.Context(), s, key)
	w.End(reply)
	receipt.Settle(false)
}

// wantEarlier makes a call whose own reply is delivered, and checks which stored text it gets.
func wantEarlier(t *testing.T, s *Store, key Key, want string) {
	t.Helper()
	w, receipt := begin(t.Context(), s, key)
	reply, err := w.Earlier(t.Context())
	var got string
	if reply != nil {
		got = reply.Text
	}
	if got != want || err != nil {
		t.Errorf("got %.20q, %v; want %.20q", got, err, want)
	}
	w.End(done)
	receipt.Settle(true)
}

func TestEachLostReplyIsGivenOnce(t *testing.T) {
	var s Store
	lose(t, &s, Key{1}, done)
	lose(t, &s, Key{1}, done)
	lose(t, &s, Key{3}, nil)
	wantEarlier(t, &s, Key{2}, "")
	wantEarlier(t, &s, Key{3}, "")
	for _, want := range []string{"whole", "whole", "", ""} {
		wantEarlier(t, &s, Key{1}, want)
	}
}

func TestRepeatWaitsForTheFirstCall(t *testing.T) {
	for want, reply := range map[string]*Reply{"whole": done, "": nil} {
		synctest.Test(t, func(t *testing.T) {
			var s Store
			first, receipt := begin(t.Context(), &s, Key{})
			time.AfterFunc(newsDelay/2, func() { receipt.Settle(false) })
			time.AfterFunc(time.Minute, func() { first.End(reply) })
			began := time.Now()
			wantEarlier(t, &s, Key{}, want)
			if time.Since(began) != time.Minute || first.Repeated().Err() == nil {
				t.Errorf("the repeat went on after %v", time.Since(began))
			}
		})
	}
}

func TestEqualCallWhoseClientWaitsIsNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Store
		begin(t.Context(), &s, Key{})
		wantEarlier(t, &s, Key{}, "")
	})
}

func TestCancelledRepeatLeavesTheReplyForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Store
		firstCtx, cancelFirst := context.WithCancel(t.Context())
		first := s.Begin(firstCtx, Key{}) // with no receipt, the context tells
		cancelFirst()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		second := s.Begin(ctx, Key{})
		if _, err := second.Earlier(ctx); err == nil {
			t.Error("the repeat did not wait")
		}
		second.End(nil)
		first.End(done)
		wantEarlier(t, &s, Key{}, "whole")
	})
}

func TestRepliesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Store
		lose(t, &s, Key{1}, done)
		time.Sleep(lifetime + time.Second)
		wantEarlier(t, &s, Key{1}, "")

		large := &Reply{Text: strings.Repeat("x", maxBytes*2/3), Brief: "brief"}
		lose(t, &s, Key{2}, large)
		lose(t, &s, Key{3}, large)
		wantEarlier(t, &s, Key{2}, "brief")
		wantEarlier(t, &s, Key{3}, large.Text)

		for range maxReplies + 10 {
			lose(t, &s, Key{4}, done)
		}
		if len(s.writes) != maxReplies {
			t.Errorf("%d replies are kept", len(s.writes))
		}
	})
}
