package capi

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// A Stmt is a compiled statement. Its parameters count from one and its columns from zero.
type Stmt struct {
	db     *DB
	tls    *libc.TLS
	handle uintptr
}

// Prepare compiles the first statement of sql and returns the text after it.
// The statement is nil if sql holds none. SQLite takes a NUL for the end of the text.
func (db *DB) Prepare(sql string) (stmt *Stmt, tail string, err error) {
	text, err := libc.CString(sql)
	if err != nil {
		return nil, "", err
	}
	defer libc.Xfree(db.tls, text)
	out := db.tls.Alloc(2 * wordBytes)
	defer db.tls.Free(2 * wordBytes)
	if err := db.check(lib.Xsqlite3_prepare_v3(db.tls, db.handle, text, -1, 0, out, out+wordBytes)); err != nil {
		return nil, "", err
	}
	if handle := loadPointer(out); handle != 0 {
		stmt = &Stmt{db: db, tls: db.tls, handle: handle}
	}
	return stmt, sql[loadPointer(out+wordBytes)-text:], nil
}

// Each runs one statement of the program's own and calls row, unless nil, at each row.
func (db *DB) Each(sql string, row func(*Stmt)) error {
	stmt, _, err := db.Prepare(sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for {
		more, err := stmt.Step()
		if !more {
			return err
		}
		if row != nil {
			row(stmt)
		}
	}
}

// Exec runs one statement of the program's own.
func (db *DB) Exec(sql string) error { return db.Each(sql, nil) }

// Close abandons any rows that are left and frees the statement.
func (s *Stmt) Close() { lib.Xsqlite3_finalize(s.tls, s.handle) }

// Reset readies the statement to run again, with every parameter NULL.
func (s *Stmt) Reset() {
	lib.Xsqlite3_reset(s.tls, s.handle)
	lib.Xsqlite3_clear_bindings(s.tls, s.handle)
}

// Step advances to the next row and reports whether there is one.
func (s *Stmt) Step() (bool, error) {
	code := lib.Xsqlite3_step(s.tls, s.handle)
	if err := s.db.standIns.takeFailure(); err != nil {
		return false, err
	}
	switch code {
	case lib.SQLITE_ROW:
		return true, nil
	case lib.SQLITE_DONE:
		return false, nil
	default:
		return false, s.db.check(code)
	}
}

// IsExplain reports whether the statement only describes another.
func (s *Stmt) IsExplain() bool { return lib.Xsqlite3_stmt_isexplain(s.tls, s.handle) != 0 }

// Writes reports whether running the statement could change the database.
func (s *Stmt) Writes() bool {
	return lib.Xsqlite3_stmt_readonly(s.tls, s.handle) == 0 && !s.IsExplain()
}

// Counter returns one of the statement's SQLITE_STMTSTATUS counters.
func (s *Stmt) Counter(which int32) int {
	return int(uint32(lib.Xsqlite3_stmt_status(s.tls, s.handle, which, 0)))
}

// ParamCount returns the highest parameter number.
func (s *Stmt) ParamCount() int { return int(lib.Xsqlite3_bind_parameter_count(s.tls, s.handle)) }

// ParamName returns a parameter as it was written, or nothing for a bare question mark.
func (s *Stmt) ParamName(n int) string {
	return libc.GoString(lib.Xsqlite3_bind_parameter_name(s.tls, s.handle, int32(n)))
}

// BindInt sets a parameter to an integer.
func (s *Stmt) BindInt(n int, value int64) error {
	return s.db.check(lib.Xsqlite3_bind_int64(s.tls, s.handle, int32(n), value))
}

// BindFloat sets a parameter to a floating-point number.
func (s *Stmt) BindFloat(n int, value float64) error {
	return s.db.check(lib.Xsqlite3_bind_double(s.tls, s.handle, int32(n), value))
}

// BindText sets a parameter to a copy of UTF-8 text.
func (s *Stmt) BindText(n int, value []byte) error { return s.bind(lib.Xsqlite3_bind_text, n, value) }

// BindBlob sets a parameter to a copy of bytes.
func (s *Stmt) BindBlob(n int, value []byte) error { return s.bind(lib.Xsqlite3_bind_blob, n, value) }

func (s *Stmt) bind(set func(*libc.TLS, uintptr, int32, uintptr, int32, uintptr) int32, n int, value []byte) error {
	const transient, shortValueBytes = ^uintptr(0), 1024
	if len(value) < shortValueBytes { // The thread's own stack is quicker than the heap.
		data := s.tls.Alloc(shortValueBytes)
		defer s.tls.Free(shortValueBytes)
		copy(libc.GoBytes(data, shortValueBytes), value)
		return s.db.check(set(s.tls, s.handle, int32(n), data, int32(len(value)), transient))
	}
	data, err := libc.CString(string(value))
	if err != nil {
		return err
	}
	defer libc.Xfree(s.tls, data)
	return s.db.check(set(s.tls, s.handle, int32(n), data, int32(min(len(value), MaxValueBytes+1)), transient))
}

// A Buffer is memory of SQLite's own, from which values are bound with no further copy.
type Buffer struct {
	stmt       *Stmt
	start      uintptr
	size, used int
}

// NewBuffer returns a buffer with room for size bytes. It must be closed, once the statement has stopped running.
func (s *Stmt) NewBuffer(size int) (*Buffer, error) {
	start := lib.Xsqlite3_malloc64(s.tls, uint64(size)+1)
	if start == 0 {
		return nil, s.db.check(lib.SQLITE_NOMEM)
	}
	return &Buffer{stmt: s, start: start, size: size}, nil
}

// BindText sets a parameter to UTF-8 text, which takes up room until the next [Buffer.Rewind].
func (b *Buffer) BindText(n int, value []byte) error {
	const static = 0
	s, at := b.stmt, b.used
	b.used += len(value)
	copy(libc.GoBytes(b.start, b.size)[at:b.used], value)
	return s.db.check(lib.Xsqlite3_bind_text(s.tls, s.handle, int32(n), b.start+uintptr(at), int32(len(value)), static))
}

// Rewind readies the statement to run again, with every parameter null.
func (b *Buffer) Rewind() {
	lib.Xsqlite3_reset(b.stmt.tls, b.stmt.handle)
	lib.Xsqlite3_clear_bindings(b.stmt.tls, b.stmt.handle)
	b.used = 0
}

// Close frees the memory.
func (b *Buffer) Close() {
	b.Rewind()
	lib.Xsqlite3_free(b.stmt.tls, b.start)
}

// ColumnNames returns the result's column names. A change of schema can alter them at the first step.
func (s *Stmt) ColumnNames() []string {
	names := make([]string, lib.Xsqlite3_column_count(s.tls, s.handle))
	for i := range names {
		names[i] = libc.GoString(lib.Xsqlite3_column_name(s.tls, s.handle, int32(i)))
	}
	return names
}

// Type returns the storage class of a column of the current row.
func (s *Stmt) Type(column int) int32 {
	return lib.Xsqlite3_column_type(s.tls, s.handle, int32(column))
}

// IsNull reports whether a column is NULL.
func (s *Stmt) IsNull(column int) bool { return s.Type(column) == lib.SQLITE_NULL }

// Int returns a column as an integer.
func (s *Stmt) Int(column int) int64 {
	return lib.Xsqlite3_column_int64(s.tls, s.handle, int32(column))
}

// Float returns a column as a floating-point number.
func (s *Stmt) Float(column int) float64 {
	return lib.Xsqlite3_column_double(s.tls, s.handle, int32(column))
}

// Text returns a column as UTF-8 in SQLite's own memory, which lasts until the next step.
func (s *Stmt) Text(column int) ([]byte, error) {
	return s.bytes(lib.Xsqlite3_column_text(s.tls, s.handle, int32(column)), column)
}

// Blob returns a column's bytes in SQLite's own memory, which lasts until the next step.
func (s *Stmt) Blob(column int) ([]byte, error) {
	return s.bytes(lib.Xsqlite3_column_blob(s.tls, s.handle, int32(column)), column)
}

func (s *Stmt) bytes(data uintptr, column int) ([]byte, error) {
	if data != 0 {
		return libc.GoBytes(data, int(lib.Xsqlite3_column_bytes(s.tls, s.handle, int32(column)))), nil
	}
	// No address means an empty value, unless memory ran out.
	if code := lib.Xsqlite3_errcode(s.tls, s.db.handle); code == lib.SQLITE_NOMEM {
		return nil, s.db.check(code)
	}
	return []byte{}, nil
}

// String returns a copy of a column's text up to any NUL. It is empty for NULL.
func (s *Stmt) String(column int) string {
	return libc.GoString(lib.Xsqlite3_column_text(s.tls, s.handle, int32(column)))
}
