package database

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/scalar"
)

// dialect is how one database spells what ferro needs.
type dialect struct {
	quoteMark string
	numbered  string   // starts a placeholder that has a number; empty where each is a question mark
	setup     []string // run on each new connection

	// The rest is for saves. A dialect with no types can only be read.
	types         map[kind]string
	maxParameters int    // in one statement
	tables        string // lists the tables and views of the schema that is its argument, or of the default for ""
	isFile        bool   // the database is a file that one connection at a time may write, and values have no fixed types
}

func (s Source) dialect() dialect {
	switch name := strings.ToLower(s.Driver); {
	case strings.HasPrefix(name, "pgx"), strings.Contains(name, "postgres"):
		return dialect{
			quoteMark: `"`, numbered: "$", maxParameters: 16000,
			tables: "select table_name from information_schema.tables " +
				"where table_schema = coalesce(nullif($1, ''), current_schema())",
			types: map[kind]string{
				text: "text", integer: "bigint", largeInteger: "numeric(20)", float: "double precision", boolean: "boolean",
				binary: "bytea", instant: "timestamptz", date: "date", decimal: "numeric",
			},
		}
	case strings.HasPrefix(name, "sqlite"):
		return dialect{
			quoteMark: "`", setup: []string{"pragma busy_timeout = 60000"}, maxParameters: 4000, isFile: true,
			tables: "select name from pragma_table_list where schema = coalesce(nullif(?, ''), 'main')",
			types: map[kind]string{
				// SQLite would turn a decimal in a numeric column into a float.
				text: "text", integer: "integer", largeInteger: "text", float: "real", boolean: "boolean",
				binary: "blob", instant: "timestamp", date: "date", decimal: "text",
			},
		}
	case name == "mysql":
		return dialect{quoteMark: "`"}
	}
	return dialect{quoteMark: `"`}
}

// quote makes any text a name. SQLite gets backquotes, because it takes an unknown name in double quotes for a string.
func (d dialect) quote(name string) string {
	return d.quoteMark + strings.ReplaceAll(name, d.quoteMark, d.quoteMark+d.quoteMark) + d.quoteMark
}

// qualify quotes the name of a table in a schema, which may be empty.
func (d dialect) qualify(schema, table string) string {
	if schema == "" {
		return d.quote(table)
	}
	return d.quote(schema) + "." + d.quote(table)
}

func (d dialect) quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = d.quote(name)
	}
	return strings.Join(quoted, ", ")
}

// placeholder counts from 1.
func (d dialect) placeholder(n int) string {
	if d.numbered == "" {
		return "?"
	}
	return d.numbered + strconv.Itoa(n)
}

// kind is what a field is to a database.
type kind int

const (
	text kind = iota
	integer
	largeInteger // it may not fit an int64
	float
	boolean
	binary
	instant
	date
	decimal
)

func kindOf(use column.Use, t reflect.Type) kind {
	switch {
	case column.IsTime(t):
		return instant
	case scalar.IsDate(t):
		return date
	case scalar.IsDecimal(t):
		return decimal
	case use.IsText(t):
	case use.IsBytes(t):
		return binary
	case column.IsUnsigned(t) && t.Size() == 8:
		return largeInteger
	case column.IsSigned(t), column.IsUnsigned(t):
		return integer
	case column.IsFloat(t):
		return float
	case t.Kind() == reflect.Bool:
		return boolean
	}
	return text
}
