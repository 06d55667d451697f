package render

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/kernel"
)

// Partial is Data for an element of which some fields were never read. It shows those as _, and not as zeros.
func Partial(v reflect.Value, unread []kernel.Path, limit int) string {
	if len(unread) == 0 {
		return Data(v, limit)
	}
	text := partial(v, nil, unread, limit)
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + ellipsis
	}
	return text + " (_ was not read, since the job does not use it)"
}

func partial(v reflect.Value, path kernel.Path, unread []kernel.Path, limit int) string {
	var parts []string
	switch {
	case slices.ContainsFunc(unread, func(p kernel.Path) bool { return p.Contains(path) }):
		return "_"
	case !slices.ContainsFunc(unread, path.Contains):
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, partial(v.Field(i), path.Then(i), unread, limit))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case v.Kind() == reflect.Slice:
		for i := range min(v.Len(), limit) {
			parts = append(parts, partial(v.Index(i), path.Then(kernel.Elements), unread, limit))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return Data(v, limit)
}
