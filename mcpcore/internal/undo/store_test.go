package undo

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func sampleRecord() *Record {
	number := func(digits string) engine.Value { return engine.Value{Kind: engine.Int, Bytes: []byte(digits)} }
	bytes := engine.Value{Kind: engine.Binary, Bytes: []byte{0, 0xff, '\n'}}
	made := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	record := &Record{Header: Header{
		ID: "abcdefghijkl", Time: made, Expires: made.Add(time.Hour), Tool: "transaction",
		Statement: "UPDATE t\nSET v = 'é'", Defers: true,
		Tables: []Shape{
			{Schema: "s", Name: "t", Columns: []ShapeColumn{{"id", "int", ""}, {"v", "text", "latin1"}}, Key: []int{0}},
		},
	}}
	long := engine.TextValue(strings.Repeat("é", 100))
	record.Add([]Change{
		{Before: Pack(number("1"), engine.Value{}), After: Pack(number("2"), long)}, {Before: Pack(number("3"), bytes)},
	})
	record.Add([]Change{{After: Pack(number("-4"), engine.TextValue(""))}})
	return record
}

func TestARecordOfFormatOneStillOpens(t *testing.T) {
	stored, err := os.ReadFile(filepath.Join("testdata", "format1.undo"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := decode(stored)
	if err != nil || !reflect.DeepEqual(got, sampleRecord()) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestADamagedRecordIsNeverTaken(t *testing.T) {
	var whole bytes.Buffer
	if err := sampleRecord().encode(&whole); err != nil {
		t.Fatal(err)
	}
	for i := range whole.Len() {
		flipped := bytes.Clone(whole.Bytes())
		flipped[i] ^= 0x40
		for _, damaged := range [][]byte{whole.Bytes()[:i], flipped} {
			if _, err := decode(damaged); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
	later := bytes.Replace(whole.Bytes(), []byte(formatLine), []byte(formatName+"2\n"), 1)
	if _, err := decode(later); !errors.Is(err, errLaterFormat) {
		t.Errorf("a later format gave %v", err)
	}
}

func newStore(t *testing.T, dir string) *Store {
	t.Helper()
	store, err := NewStore(dir)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func save(t *testing.T, store *Store, owner Owner, record *Record, keep time.Duration) *Record {
	t.Helper()
	if err := store.Save(owner, record, keep); err != nil {
		t.Fatal(err)
	}
	return record
}

func TestStores(t *testing.T) {
	ann, bob := OwnerOf("ann", "shop"), OwnerOf("bob", "shop")
	for name, dir := range map[string]string{"memory": "", "folder": t.TempDir()} {
		t.Run(name, func(t *testing.T) {
			store := newStore(t, dir)
			expired := save(t, store, ann, sampleRecord(), -time.Hour)
			failed := save(t, store, ann, sampleRecord(), time.Hour)
			used := save(t, store, ann, sampleRecord(), time.Hour)
			kept := save(t, store, ann, sampleRecord(), time.Hour)
			if err := errors.Join(store.Discard(ann, failed), store.Retire(ann, used)); err != nil {
				t.Fatal(err)
			}
			if got, err := store.Load(ann, " "+strings.ToUpper(kept.ID), time.Hour); err != nil ||
				!reflect.DeepEqual(got, kept) {
				t.Errorf("got %+v, %v", got, err)
			}
			for _, gone := range []*Record{expired, failed, used} {
				if _, err := store.Load(ann, gone.ID, time.Hour); err == nil ||
					strings.Contains(err.Error(), "already") != (gone == used) {
					t.Errorf("a record that is gone gave %v", err)
				}
			}
			if _, err := store.Load(bob, kept.ID, time.Hour); err == nil {
				t.Error("another caller got the record")
			}
			if listed, err := store.List(ann, 9, time.Hour); err != nil || len(listed) != 1 || listed[0].ID != kept.ID {
				t.Errorf("listed %+v, %v", listed, err)
			}
		})
	}
}

func TestTheOldestRecordsMakeWayInMemory(t *testing.T) {
	store, owner := newStore(t, ""), OwnerOf("", "")
	large := Pack(engine.Value{}, engine.TextValue(strings.Repeat("x", maxMemoryBytes/4)))
	for range 5 {
		record := sampleRecord()
		record.Add([]Change{{Before: large}})
		save(t, store, owner, record, time.Hour)
	}
	if listed, _ := store.List(owner, 9, time.Hour); len(listed) != 3 {
		t.Errorf("%d records are kept", len(listed))
	}
}

func TestAFolderIsPrivateAndIsSwept(t *testing.T) {
	dir, owner := filepath.Join(t.TempDir(), "new", "undo"), OwnerOf("", "")
	store := newStore(t, dir)
	save(t, store, owner, sampleRecord(), -time.Hour)
	kept := save(t, store, owner, sampleRecord(), time.Hour)
	// One is what a process left when it was killed long ago, and one is not ours.
	for _, name := range []string{"1-99999999999-ab-cd.part", "notes.txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := newStore(t, dir).Load(owner, kept.ID, time.Hour); err != nil {
		t.Error(err)
	}
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(left) != 2 || !strings.Contains(left[0], kept.ID) {
		t.Errorf("the folder holds %q", left)
	}
	for _, path := range append(left, dir) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}
