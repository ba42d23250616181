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
	rules    []scriptRule[Reply]
	requests []Request
}

type scriptRule[Reply any] struct {
	text  string
	reply Reply
	once  bool
}

// On answers the statements that contain text. A later rule beats an earlier one.
func (s *Script[Request, Reply]) On(text string, reply Reply) {
	s.add(scriptRule[Reply]{text, reply, false})
}

// Once is [Script.On] for the next such statement only.
func (s *Script[Request, Reply]) Once(text string, reply Reply) {
	s.add(scriptRule[Reply]{text, reply, true})
}

func (s *Script[Request, Reply]) add(rule scriptRule[Reply]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = append(s.rules, rule)
}

// Answer notes a request, and returns the reply to its statement.
func (s *Script[Request, Reply]) Answer(request Request, statement string) (reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	for i, rule := range slices.Backward(s.rules) {
		if strings.Contains(statement, rule.text) {
			if rule.once {
				s.rules = slices.Delete(s.rules, i, i+1)
			}
			return rule.reply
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
