package undo

import (
	"context"
	"maps"
	"slices"
)

// An ending is how a record leaves one table.
type ending struct {
	table *Table
	// present has the last change of each row that exists, by its key, and absent the keys that no row has any more.
	present map[Row]*Change
	absent  []Row
}

// endings returns one for each of the record's tables. Unless withAbsent is set, they list no absent keys.
func (r *Record) endings(tables []*Table, withAbsent bool) []ending {
	endings := make([]ending, len(tables))
	for i, table := range tables {
		endings[i] = ending{table: table, present: map[Row]*Change{}}
	}
	for _, step := range r.Steps {
		for _, change := range step {
			e := &endings[change.Table]
			if change.Before == "" || !withAbsent && len(e.present) == 0 {
				continue
			}
			key := change.Before.Pick(e.table.Key)
			delete(e.present, key)
			if withAbsent {
				e.absent = append(e.absent, key)
			}
		}
		for i, change := range step {
			e := &endings[change.Table]
			if change.After != "" {
				e.present[change.After.Pick(e.table.Key)] = &step[i]
			}
		}
	}
	for i := range endings {
		e := &endings[i]
		slices.Sort(e.absent)
		e.absent = slices.DeleteFunc(slices.Compact(e.absent), func(key Row) bool { return e.present[key] != nil })
	}
	return endings
}

// A mismatch is a row that is not as a record leaves it. Either the change or the row found may be absent.
type mismatch struct {
	table  *Table
	key    Row
	change *Change
	found  Row
}

// compare passes visit each row that is otherwise in the database than at these endings. It locks the rows that
// should be present, and only then looks for the others, without a lock: one on a missing row can deadlock an insert.
func (s Session) compare(ctx context.Context, endings []ending, visit func(mismatch)) error {
	for _, e := range endings {
		if err := s.comparePresent(ctx, e, visit); err != nil {
			return err
		}
	}
	for _, e := range endings {
		err := s.Find(ctx, e.table.ByKey(e.absent, NoLock), func(row Row) error {
			key := row.Pick(e.table.Key)
			if e.present[key] == nil {
				visit(mismatch{table: e.table, key: key, found: row})
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Session) comparePresent(ctx context.Context, e ending, visit func(mismatch)) error {
	keys := slices.Sorted(maps.Keys(e.present))
	seen := make(map[Row]bool, len(keys))
	err := s.Find(ctx, e.table.ByKey(keys, LockKeys), func(row Row) error {
		key := row.Pick(e.table.Key)
		change := e.present[key]
		if change != nil && !seen[key] && e.table.Differing(change.After, row) != nil {
			visit(mismatch{e.table, key, change, row})
		}
		seen[key] = true
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		if !seen[key] {
			visit(mismatch{table: e.table, key: key, change: e.present[key]})
		}
	}
	return nil
}

// Refresh takes as the last state of each row the one that it now has, which a later statement's triggers may
// have changed. It reports false if one of the rows has gone, or another has taken the key of one that was deleted.
func (r *Record) Refresh(ctx context.Context, s Session, tables Tables) (whole bool, err error) {
	whole = true
	err = s.compare(ctx, r.endings(r.bind(tables), true), func(m mismatch) {
		if m.change == nil || m.found == "" {
			whole = false
		} else {
			m.change.After = m.found
		}
	})
	return whole && err == nil, err
}
