package wire

import (
	"cmp"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// StepError is the server's refusal of a step. The steps after it did not run, up to the next [Step.Sync].
type StepError struct {
	// Index is the step's place in the pipeline.
	Index int
	*pgconn.PgError
}

// Unwrap returns the server's error.
func (e *StepError) Unwrap() error { return e.PgError }

// report reads an error or a notice, which may have been cut short.
func (c *Conn) report(body []byte) (*pgconn.PgError, error) {
	body = c.fromServer(body)
	var response pgproto3.ErrorResponse
	if response.Decode(body) != nil {
		if err := response.Decode(append(body[:len(body):len(body)], "…\x00\x00"...)); err != nil {
			return nil, err
		}
	}
	return pgconn.ErrorResponseToPgError(&response), nil
}

func (p *pipeline) receiveNotice(length int) error {
	body, err := p.conn.body(length, readBufferSize)
	if err != nil {
		return err
	}
	notice, err := p.conn.report(body)
	if err != nil {
		return err
	}
	text := notice.Message
	severity := cmp.Or(notice.SeverityUnlocalized, notice.Severity)
	if severity != "NOTICE" {
		text = severity + ": " + text
	}
	if notice.Detail != "" {
		text += "\nDETAIL: " + notice.Detail
	}
	if notice.Hint != "" {
		text += "\nHINT: " + notice.Hint
	}
	p.step().Notify(text)
	return nil
}

func (p *pipeline) refused(body []byte) error {
	refusal, err := p.conn.report(body)
	if err != nil {
		return err
	}
	severity := refusal.SeverityUnlocalized
	if severity == "FATAL" || severity == "PANIC" || refusal.Severity == "FATAL" {
		return refusal
	}
	err = &StepError{Index: p.index(), PgError: refusal}
	if failure := p.step().Failure; failure != nil {
		*failure = err
	}
	p.fail(err)
	return nil
}

// Unsupported reports whether err says that the server lacks some SQL, or keeps the account from it.
func Unsupported(err error) bool {
	refusal, ok := errors.AsType[*StepError](err)
	return ok && (strings.HasPrefix(refusal.Code, "42") || refusal.Code == "0A000")
}

// Refused reports whether err is a server's refusal with the given SQLSTATE.
func Refused(err error, code string) bool {
	refusal, ok := errors.AsType[*StepError](err)
	return ok && refusal.Code == code
}
