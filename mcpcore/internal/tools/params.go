package tools

import (
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// A param declares one argument of a tool.
type param struct {
	name     string
	kind     kind
	doc      string
	required bool
	choices  []string
	// mayBeBlank lets empty text stand for no value, as forms send it. A safeguard never has this.
	mayBeBlank bool
	// mayBeSingle lets a string stand for a list of one item.
	mayBeSingle bool
	// fields, unless nil, make each item of a list an object.
	fields []param
	// applies, unless nil, says whether the argument is worth offering.
	applies func(offer) bool
}

// An offer is what decides which arguments a client is shown.
type offer struct {
	settings *settings.Settings
	session  *conns.Session
}

// kind is the type of an argument, as JSON Schema spells it.
type kind string

const (
	text    kind = "string"
	integer kind = "integer"
	number  kind = "number"
	boolean kind = "boolean"
	list    kind = "array"
)

// The arguments that several tools take.
func dbParam() param { return param{name: "db", kind: text, doc: "Connection name"} }

func sqlParam() param { return param{name: "sql", kind: text, required: true} }

func bindParam() param {
	return param{name: "params", kind: list, mayBeBlank: true, doc: "Values for ?; numbers and null work too"}
}

// schema is the plain subset of JSON Schema that every client accepts.
type schema struct {
	Type        kind              `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

func inputSchema(params []param, o offer) schema {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, p := range params {
		if p.applies != nil && !p.applies(o) {
			continue
		}
		property := schema{Type: p.kind, Description: p.doc, Enum: p.choices}
		if p.name == "db" && len(o.session.Configured()) < 2 {
			property.Description = "" // it would be repeated for every tool, with no names to choose from
		}
		if p.kind == list {
			property.Items = &schema{Type: text}
		}
		if p.fields != nil {
			property.Items = new(inputSchema(p.fields, o))
		}
		object.Properties[p.name] = property
		if p.required {
			object.Required = append(object.Required, p.name)
		}
	}
	return object
}
