package infer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/ferro/ferro/core/files/column"
)

// maxFields is where a nested object's keys are taken to be data.
const maxFields = 100

// Declare writes the Go declarations of a record and of the records within it. The tag is csv, json or parquet.
func Declare(t *Type, name, tag string) string {
	d := &declarer{tag: tag}
	d.record(t, name)
	return strings.Join(d.declarations, "\n")
}

// IsRecord reports whether every value has been a record, and one has had a column.
func (t *Type) IsRecord() bool { return t.kinds == record && len(t.names) > 0 }

type declarer struct {
	tag          string
	typeNames    []string
	declarations []string // inner types first, so that they can be typed in one by one
}

func (d *declarer) record(t *Type, name string) string {
	name = unique(&d.typeNames, name)
	var body strings.Builder
	table := tabwriter.NewWriter(&body, 0, 0, 1, ' ', tabwriter.DiscardEmptyColumns)
	var taken []string
	for _, key := range t.names {
		field, fieldName := t.fields[key], unique(&taken, Identifier(key, "Column"))
		absent := field.values < t.records
		field.null = field.null || absent
		fmt.Fprintf(table, "%s\t%s", fieldName, d.goType(field, name+fieldName))
		if tag := d.fieldTag(t, key, fieldName, absent); tag != "" {
			fmt.Fprint(table, "\t", tag)
		}
		if field.kinds&twoWayDate != 0 && field.kinds&^(twoWayDate|instant) == 0 {
			fmt.Fprint(table, "\t// a time.Time, once dateFormat says whether the day or the month comes first")
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	fields := strings.ReplaceAll(strings.TrimSuffix(body.String(), "\n"), "\n", "\n\t")
	d.declarations = append(d.declarations, fmt.Sprintf("type %s struct {\n\t%s\n}", name, fields))
	return name
}

func (d *declarer) fieldTag(t *Type, key, fieldName string, absent bool) string {
	value := key
	if i, _ := column.Find(t.names, fieldName); i >= 0 && t.names[i] == key {
		value = ""
	}
	if absent && d.tag != "json" { // some of the files lack the column
		value += ",omitempty"
	}
	tag := d.tag + ":" + strconv.Quote(value)
	switch {
	case value == "":
		return ""
	case strconv.CanBackquote(tag):
		return "`" + tag + "`"
	}
	return strconv.Quote(tag)
}

func (d *declarer) goType(t *Type, name string) string {
	plain := d.valueType(t, name)
	if !t.null || plain == "any" || strings.HasPrefix(plain, "[]") || strings.HasPrefix(plain, "map[") {
		return plain
	}
	return "Option[" + plain + "]"
}

func (d *declarer) valueType(t *Type, name string) string {
	switch k := t.kinds; {
	case t.declared != "":
		return t.declared
	case k == boolean:
		return "bool"
	case k == integer:
		return "int"
	case k == float || k == integer|float:
		return "float64"
	case k == instant:
		return "time.Time"
	case k == list && t.key != "":
		return "map[" + t.key + "]" + d.goType(t.element, name)
	case k == list:
		return "[]" + d.goType(t.element, name)
	case k == record && d.tag == "json" && (len(t.names) == 0 || len(t.names) > maxFields):
		return "map[string]any"
	case k == record:
		return d.record(t, name)
	case k&(list|record) != 0 || k == 0 && d.tag == "json":
		return "any"
	}
	return "string"
}

// Identifier turns text into an exported name. Where that cannot be done it starts with the prefix.
func Identifier(text, prefix string) string {
	var name []rune
	for word := range strings.FieldsFuncSeq(text,
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(strings.ToLower(word))
		switch {
		case slices.Contains([]string{"id", "url", "ip", "uuid"}, string(letters)):
			letters = []rune(strings.ToUpper(word))
		case word != strings.ToUpper(word):
			letters = []rune(word)
		}
		letters[0] = unicode.ToUpper(letters[0])
		name = append(name, letters...)
	}
	if len(name) == 0 || !unicode.IsUpper(name[0]) {
		return prefix + string(name)
	}
	return string(name)
}

func unique(taken *[]string, name string) string {
	candidate := name
	for n := 2; slices.Contains(*taken, candidate); n++ {
		candidate = name + strconv.Itoa(n)
	}
	*taken = append(*taken, candidate)
	return candidate
}
