package column

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A tag is a column's name and then options, with commas between. A name that is empty, is "-" or holds a comma goes
// in single quotes. In a csv tag, a comma that no lower-case letter follows is part of the name even without them.

// NameTag is the key of the tag that names a column in every format. It holds the name as it is, and no options.
// A name in a format's own tag comes first.
const NameTag = "column"

// isLeftOut reports whether a field's tags say that it is no column.
func isLeftOut(field reflect.StructField, key string) bool {
	_, _, named := cutName(field.Tag.Get(key), key)
	return field.Tag.Get(key) == "-" || field.Tag.Get(NameTag) == "-" && !named
}

// parseTag returns a field's column, and whether its tag names it.
func parseTag(field reflect.StructField, key string) (c Column, named bool, err error) {
	c = Column{Name: field.Name, Type: field.Type, Offset: field.Offset}
	name, options, named := cutName(field.Tag.Get(key), key)
	if common := field.Tag.Get(NameTag); !named && common != "" {
		name, named = common, true
	}
	if named {
		c.Name = name
	}
	for option := range strings.SplitSeq(options, ",") {
		nth, isNth := strings.CutPrefix(option, "nth=")
		switch {
		case option == "" || option == "inline" && field.Anonymous && !named:
		case option == "omitempty" || option == "omitzero":
			c.Optional = true
		case option == "string" && key == "json":
			c.Quoted = true
		case option == "local" && key == "csv":
			c.Local = true
		case isNth && key == "csv":
			c.Nth, err = strconv.Atoi(nth)
			if err != nil || c.Nth < 1 {
				return c, named, fmt.Errorf("the csv tag of the field %s has %s, which needs a number from 1", field.Name, option)
			}
		case key == "parquet":
			c.Flags = append(c.Flags, option)
		default:
			known := map[string]string{"csv": ", local and nth=N", "json": " and string"}[key]
			return c, named, fmt.Errorf("the %s tag of the field %s has the unknown option %q; it takes omitempty%s, "+
				"and a name that holds a comma goes in single quotes", key, field.Name, option, known)
		}
	}
	return c, named, nil
}

func cutName(tag, key string) (name, options string, named bool) {
	if end := strings.LastIndexByte(tag, '\''); end > 0 && tag[0] == '\'' && (end == len(tag)-1 || tag[end+1] == ',') {
		return tag[1:end], tag[end+1:], true
	}
	for i := range len(tag) {
		startsOption := key != "csv" || i+1 < len(tag) && tag[i+1] >= 'a' && tag[i+1] <= 'z'
		if tag[i] == ',' && startsOption {
			return tag[:i], tag[i:], i > 0
		}
	}
	return tag, "", tag != ""
}

// TagName spells a column's name so that a tag with the given key reads it back.
func TagName(name, key string) string {
	if read, _, named := cutName(name, key); read == name && named && name != "-" {
		return name
	}
	return "'" + name + "'"
}
