package mysql

import (
	"time"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/lex"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// A clock is a session's time zone: the offset that the server's own zone has now.
//
// UTC would make NOW() disagree with the DATETIME values that other clients write. The server's zone itself
// would make TIMESTAMP values inexact, since its rules are not known here and an autumn hour occurs twice.
type clock struct {
	zone   string
	offset time.Duration
	// expires is when the zone's offset may next change, or zero if it never does.
	expires time.Time
}

const clockQuery = "@@time_zone, @@system_time_zone, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"

func (k *clock) read(row sqldb.Record) {
	*k = clock{zone: row.Text(0), offset: (time.Duration(row.Int(2)) * time.Second).Round(time.Minute)}
	name := k.zone
	if name == "SYSTEM" {
		name = row.Text(1)
	}
	if name != "" && name != "UTC" && name[0] != '+' && name[0] != '-' {
		const changesOn = 15 * time.Minute
		k.expires = time.Now().Truncate(changesOn).Add(changesOn)
	}
}

func (k *clock) expired() bool { return !k.expires.IsZero() && time.Now().After(k.expires) }

func (k *clock) offsetText() string {
	return time.Time{}.In(time.FixedZone("", int(k.offset.Seconds()))).Format("-07:00")
}

// readClock asks for the present offset of the clock's zone.
func (v *variables) readClock() error {
	v.current = settings{}
	if err := v.exec("SET time_zone = " + lex.Literal(v.clock.zone)); err != nil {
		return err
	}
	return v.each("SELECT "+clockQuery, v.clock.read)
}
