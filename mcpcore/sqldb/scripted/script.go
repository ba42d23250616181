package scripted

import (
	"slices"
	"strings"
	"sync"
)

// A Script holds the replies of a server that speaks a driver's own protocol, and the requests that it got.
// The zero Script gives the zero Reply to everything. It is safe for concurrent use.
type Script[Request, Reply any] struct {
	mu       sync.Mutex
	texts    []string
	replies  []Reply
	requests []Request
}

// On answers the statements that contain text. A later rule beats an earlier one.
func (s *Script[Request, Reply]) On(text string, reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts, s.replies = append(s.texts, text), append(s.replies, reply)
}

// Answer notes a request, and returns the reply to its statement.
func (s *Script[Request, Reply]) Answer(request Request, statement string) (reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	for i, text := range slices.Backward(s.texts) {
		if strings.Contains(statement, text) {
			return s.replies[i]
		}
	}
	return reply
}

// Take returns the requests since the last Take.
func (s *Script[Request, Reply]) Take() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}
