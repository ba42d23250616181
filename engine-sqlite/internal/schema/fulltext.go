package schema

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/capi"
	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/ddl"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// WaysRound says where to read the text of each FTS3 or FTS4 table whose name is in sql.
func WaysRound(db *capi.DB, sql string) (sentences []string) {
	all, err := readObjects(db)
	if err != nil {
		return nil
	}
	sql = fold(sql)
	r := reader{db: db, objects: all, columnCache: map[*object]columns{}}
	for _, table := range all.all {
		if !strings.Contains(sql, fold(table.name)) {
			continue
		}
		if sentence := r.wayRound(table); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// wayRound names the ordinary table that holds the text of an FTS3 or FTS4 table, whose modules are not built in.
func (r *reader) wayRound(table *object) string {
	if table.kind != engine.VirtualTable {
		return ""
	}
	virtual := ddl.ParseVirtualTable(table.sql)
	content := r.byName[fold(cmp.Or(virtual.Source, table.name+"_content"))]
	if !virtual.OldFullText || content == nil {
		return ""
	}
	found, err := r.columns(content)
	if err != nil {
		return ""
	}
	names := make([]string, len(found.list))
	for i, column := range found.list {
		names[i] = column.Name
	}
	return fmt.Sprintf("The text of %s is in the table %s (%s): read that, with LIKE in place of MATCH.",
		table.name, content.name, strings.Join(names, ", "))
}
