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
	d := &declarer{tag: tag, typeNames: identifiers{}}
	d.record(t, name)
	return strings.Join(d.declarations, "\n")
}

type declarer struct {
	tag          string
	typeNames    identifiers
	declarations []string // inner types first, so that they can be typed in one by one
}

func (d *declarer) record(t *Type, typeName string) string {
	typeName = d.typeNames.unique(typeName)
	var body strings.Builder
	table := tabwriter.NewWriter(&body, 0, 0, 1, ' ', tabwriter.DiscardEmptyColumns)
	fieldNames := identifiers{}
	for i, n := range t.columns {
		identifier := Identifier(n.text, "Column")
		if identifier == "Column" && !strings.EqualFold(n.text, identifier) {
			identifier += strconv.Itoa(i + 1)
		}
		field, fieldName := t.fields[n], fieldNames.unique(identifier)
		absent := field.values < t.records
		field.null = field.null || absent
		fmt.Fprintf(table, "%s\t%s", fieldName, d.goType(field, typeName+fieldName))
		if tag := d.fieldTag(t, n, fieldName, absent); tag != "" {
			fmt.Fprint(table, "\t", tag)
		}
		if remark := field.remark(); remark != "" {
			fmt.Fprint(table, "\t// ", remark)
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	fields := strings.ReplaceAll(strings.TrimSuffix(body.String(), "\n"), "\n", "\n\t")
	d.declarations = append(d.declarations, fmt.Sprintf("type %s struct {\n\t%s\n}", typeName, fields))
	return typeName
}

// fieldTag keeps the column's name wherever the field's differs, so that a save in any format gives the same names.
// A name that is empty or repeated is kept only for the file's own format, since others cannot hold it.
func (d *declarer) fieldTag(t *Type, n name, fieldName string, absent bool) string {
	var tags []string
	var value string
	isRepeated := n.repeats > 0 || t.fields[name{n.text, 1}] != nil
	switch {
	case n.text == fieldName:
	case isRepeated || n.text == "" || n.text == "-":
		value = column.TagName(n.text, d.tag)
	default:
		tags = append(tags, column.NameTag+":"+strconv.Quote(n.text))
	}
	if isRepeated {
		value += ",nth=" + strconv.Itoa(n.repeats+1)
	}
	for inner := t.fields[n]; inner != nil; inner = inner.element {
		for _, flag := range inner.flags {
			value += "," + flag
		}
	}
	isLocal := d.tag == "csv" && !t.fields[n].zoned && t.fields[n].singleType(false) == "time.Time"
	if isLocal { // A save must not claim a zone for times that had none.
		value += ",local"
	}
	if absent && d.tag != "json" { // some of the files lack the column
		value += ",omitempty"
	}
	if value != "" {
		tags = append(tags, d.tag+":"+strconv.Quote(value))
	}
	if isLocal {
		tags = append(tags, `parquet:",local"`)
	}
	tag := strings.Join(tags, " ")
	switch {
	case tag == "":
		return ""
	case strconv.CanBackquote(tag):
		return "`" + tag + "`"
	}
	return strconv.Quote(tag)
}

// remark says why a column that seems to hold numbers or dates is a string, or which sign its numbers had.
func (t *Type) remark() string {
	const numbers = integer | bigInteger | float | groupedInteger | twoWayNumber | nullWord
	switch k := t.kinds; {
	case t.singleType(false) != "string" && t.currency != 0:
		return "in " + string(t.currency)
	case t.singleType(false) != "string":
		return ""
	case k&twoWayDate != 0 && k.within(twoWayDate|date|instant|nullWord):
		return "dates or times, once dateFormat or timeZone says how to read them"
	case k&(groupedInteger|twoWayNumber) != 0 && k.within(numbers):
		return "numbers, once decimal says whether the mark is . or ,"
	case t.texts > 0 && t.texts <= 3 && t.typed > t.texts && k&(list|record) == 0:
		return "a string because of " + strconv.Quote(t.firstText)
	}
	return ""
}

func (d *declarer) goType(t *Type, name string) string {
	plain := d.valueType(t, name)
	hasNulls := t.null || plain != "string" && t.kinds&nullWord != 0
	if !hasNulls || plain == "any" || strings.HasPrefix(plain, "[]") || strings.HasPrefix(plain, "map[") {
		return plain
	}
	return "Option[" + plain + "]"
}

func (d *declarer) valueType(t *Type, name string) string {
	switch k := t.kinds; {
	case t.declared != "":
		return t.declared
	case k == list && t.key != "":
		return "map[" + t.key + "]" + d.goType(t.element, name)
	case k == list:
		return "[]" + d.goType(t.element, name)
	case k == record && d.tag == "json" && (len(t.columns) == 0 || len(t.columns) > maxFields):
		return "map[string]any"
	case k == record:
		return d.record(t, name)
	case k&(list|record) != 0 || k == 0 && d.tag == "json":
		return "any"
	}
	return t.singleType(d.tag == "json")
}

// singleType is the narrowest type that holds every value exactly. An integer too large for an int is most likely an
// id, and so a string, unless the file itself says that it is a number.
func (t *Type) singleType(statesNumbers bool) string {
	const integers = integer | bigInteger
	switch k := t.kinds &^ nullWord; {
	case k == boolean:
		return "bool"
	case k.within(integers), k&integers != 0 && k.within(integers|groupedInteger):
		return "int"
	case k != nonFinite && k.within(integer|float|nonFinite):
		return "float64"
	case k.within(integers|hugeInteger) && !statesNumbers:
		return "string"
	case k.within(integers | hugeInteger | float | longFloat):
		return "Decimal"
	case k == date:
		return "Date"
	case k.within(date | instant):
		return "time.Time"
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

// identifiers holds the names that are taken, with the last number that each was given to make another.
type identifiers map[string]int

func (taken identifiers) unique(name string) string {
	candidate := name
	for taken[candidate] > 0 {
		taken[name]++
		candidate = name + strconv.Itoa(taken[name])
	}
	taken[candidate] = 1
	return candidate
}
