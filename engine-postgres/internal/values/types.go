// Package values turns PostgreSQL's text into exact values, and values into parameters.
// It expects DateStyle ISO and hexadecimal bytea, and takes any TimeZone.
package values

import (
	_ "embed"
	"strconv"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
)

// A codec says how to read one type's text.
type codec struct {
	scalar scalar
	// delimiter is zero unless the type is an array, and scalar then describes its elements.
	delimiter byte
	// nested marks an array whose elements are of a domain over an array.
	nested bool
}

type scalar uint8

const (
	unknown scalar = iota
	text
	boolean
	integer
	float
	binary
	json
	timestamp
	instant
	money
	interval
)

// The identifiers of built-in types, which are the same on every server.
const (
	boolType    = 16
	byteaType   = 17
	int8Type    = 20
	int4Type    = 23
	float4Type  = 700
	numericType = 1700
	recordType  = 2249
)

func builtin(oid uint32) codec {
	if kind := builtinScalar(oid); kind != unknown {
		return codec{scalar: kind}
	}
	if element := builtinElement(oid); element != 0 {
		return codec{scalar: builtinScalar(element), delimiter: ','}
	}
	return codec{}
}

func builtinScalar(oid uint32) scalar {
	switch oid {
	case boolType:
		return boolean
	case byteaType:
		return binary
	case int8Type, 21, int4Type, 26: // int2, oid
		return integer
	case float4Type, 701:
		return float
	case 114, 3802:
		return json
	case 1114:
		return timestamp
	case 1184:
		return instant
	case 790:
		return money
	case 1186:
		return interval
	case 18, 19, 25, 1042, 1043, 1082, 1083, numericType, 2950: // strings, date, time, uuid
		return text
	default:
		return unknown
	}
}

// builtinElement covers the common arrays. The others are looked up like those of users' types.
func builtinElement(array uint32) uint32 {
	switch array {
	case 1000:
		return boolType
	case 1005, 1007, 1016, 1028:
		return int8Type
	case 1021, 1022:
		return 701
	case 199, 3807:
		return 114
	case 1002, 1003, 1009, 1014, 1015, 1182, 1183, 1231, 2951:
		return 25
	case 1115:
		return 1114
	case 1185:
		return 1184
	default:
		return 0
	}
}

//go:embed types.sql
var typesSQL string

// Types is what a session has learnt about its database's types. The zero value is ready to use.
type Types struct {
	// MoneyScale is the number of decimals in the session's currency.
	MoneyScale int
	// MoneyPoint, unless empty, is what the session's locale writes ahead of them.
	MoneyPoint string
	learnt     map[uint32]codec
}

func (t *Types) codec(oid uint32) codec {
	if known := builtin(oid); known.scalar != unknown {
		return known
	}
	return t.learnt[oid]
}

// lookup returns a step that learns which of the types are arrays, and of what.
func (t *Types) lookup(oids []uint32) wire.Step {
	if t.learnt == nil {
		t.learnt = map[uint32]codec{}
	}
	list := make([]string, len(oids))
	for i, oid := range oids {
		list[i] = strconv.FormatUint(uint64(oid), 10)
	}
	return wire.Step{SQL: typesSQL, Params: []wire.Param{wire.TextArray(list)}, Receiver: wire.Each(func(row wire.Row) {
		learnt := codec{scalar: max(text, builtinScalar(uint32(row.Int(1)))), nested: row.Int(2) > 1}
		if row.Int(2) > 0 && len(row[3].Bytes) == 1 {
			learnt.delimiter = row[3].Bytes[0]
		}
		t.learnt[uint32(row.Int(0))] = learnt
	})}
}
