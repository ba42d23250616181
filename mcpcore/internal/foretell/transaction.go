package foretell

import (
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// A transaction is the one that the statements so far are in. A script is one unless it says otherwise.
type transaction struct {
	// Separate says that the next statement is committed by itself.
	Separate bool

	// held is the lock that blocks the most, or nil.
	held *heldLock
	// begun says that the script has begun it, and changed that it holds changes.
	begun, changed bool
	// toldCommits and toldPatience keep a script from repeating a finding that is true of most of it.
	toldCommits, toldPatience bool
}

type heldLock struct{ table, lock, blocks string }

func (s *statement) leads(rules ...engine.Rules) bool {
	for _, phrases := range rules {
		if sqlscan.Lead(s.shape.Tokens, phrases, s.dialect) != nil {
			return true
		}
	}
	return false
}

// patiently returns the statement after one that bounds its wait for locks, or nothing.
func (s *statement) patiently() string {
	if s.verdict.Patience == "" {
		return ""
	}
	return s.verdict.Patience + ";\n" + s.tree.Text(sqltree.Span{End: len(s.tree.Tokens)}) + ";"
}

// placeInTransaction notes what follows from the statements around this one.
func (s *statement) placeInTransaction() {
	v, script := &s.verdict, &s.dialect.Script
	commits := s.shape.Standalone || s.dialect.DDLCommits && s.has(engine.EffectDefine, engine.EffectAdmin) &&
		!s.leads(s.dialect.Temporary) && !s.terms.Begins("DROP TEMPORARY")
	if commits {
		s.noteCommit()
	}
	if commits || s.Separate || s.leads(script.Commits, script.Rollbacks) {
		s.held, s.begun, s.changed = nil, false, false
	}
	s.begun = s.begun || s.leads(script.Begins, script.BeginsWithOptions)
	long := s.backfills || v.Work == engine.WorkScan || v.Work == engine.WorkRewrite
	if s.held != nil && long && s.busy != nil {
		advice := "COMMIT;\n" + s.tree.Text(sqltree.Span{End: len(s.tree.Tokens)}) + ";"
		s.find(codeLockHeld, severityOf(s.busy), advice, "An earlier statement of the transaction holds %s on %s, "+
			"which blocks %s for as long as this one runs. Commit first.", s.held.lock, s.held.table, s.held.blocks)
	}
	if s.busy != nil && v.Patience != "" && !s.toldPatience && (s.Script || s.step.Alarming()) && len(v.Failures) == 0 {
		s.toldPatience = true
		s.find(codeNoLockTimeout, info, s.patiently(), "No lock timeout is set. This server's tools set one, "+
			"but with others, all use of %s may queue behind the statement while it waits.", s.short(s.busy.Name))
	}
	if commits || s.Separate {
		return
	}
	s.changed = s.changed || s.subject != nil
	if s.busy != nil && v.Blocks != "" && (s.held == nil || len(v.Blocks) > len(s.held.blocks)) {
		s.held = &heldLock{s.short(s.busy.Name), v.Lock, v.Blocks}
	}
}

func (s *statement) noteCommit() {
	switch {
	case s.begun || s.changed:
		s.find(codeCommits, warning, "", "It cannot be part of a transaction, so the changes before it are committed "+
			"first, and a later failure undoes neither.")
	case s.Script && !s.toldCommits && !s.Separate:
		s.toldCommits = true
		s.find(codeCommits, info, "",
			"It commits by itself, as do others like it, so a later failure does not undo it.")
	}
}
