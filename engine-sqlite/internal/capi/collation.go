package capi

import (
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// standIns take the place of collations that only the file's own application has. SQLite compiles nothing that
// opens an index in such an order, even to count its entries. A stand-in lets the statement compile,
// and fails it at the first comparison, so that no answer ever rests on a guessed order.
type standIns struct {
	allowed bool
	names   []string
	// used is the collation by which the running statement has compared, if any.
	used string
}

func (s *standIns) takeFailure() error {
	if s.used == "" {
		return nil
	}
	failure := &Error{Code: lib.SQLITE_ERROR_MISSING_COLLSEQ, Message: "no such collation sequence: " + s.used}
	s.used = ""
	return failure
}

// StandInCollations lets statements run that need a missing collation but never compare by it. It is for reads alone,
// since a write could commit before its failure is seen. The statements must be closed before remove is called.
func (db *DB) StandInCollations() (remove func()) {
	db.standIns.allowed = true
	return func() {
		for _, name := range db.standIns.names {
			db.setCollation(name, 0, 0)
		}
		db.standIns = standIns{}
	}
}

func (db *DB) missingCollation(_ *libc.TLS, _, _ uintptr, _ int32, text uintptr) {
	s, name := &db.standIns, libc.GoString(text)
	// In a UTF-16 database SQLite asks for its own collations too, before it adapts them.
	builtIn := strings.EqualFold(name, "NOCASE") || strings.EqualFold(name, "RTRIM")
	if s.allowed && !builtIn {
		s.names = append(s.names, name)
		db.setCollation(name, uintptr(len(s.names)-1), funcPointer(&db.onCompare))
	}
}

// setCollation defines a collation, or removes it if compare is zero. If it fails, the collation stays missing.
func (db *DB) setCollation(name string, index, compare uintptr) {
	text, err := libc.CString(name)
	if err != nil {
		return
	}
	defer libc.Xfree(db.tls, text)
	lib.Xsqlite3_create_collation(db.tls, db.handle, text, lib.SQLITE_UTF8, index, compare)
}

func (db *DB) compareByStandIn(tls *libc.TLS, index uintptr, _ int32, _ uintptr, _ int32, _ uintptr) int32 {
	db.standIns.used = db.standIns.names[index]
	lib.Xsqlite3_interrupt(tls, db.handle)
	return 0
}
