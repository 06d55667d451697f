package imports

import (
	"go/types"
	"maps"
	"slices"
)

// Table finds an exported name of a loaded package. It gives a function itself, the address of a variable, and a nil
// pointer to a type. It gives nil for any other name, and for what is generic.
type Table func(name string) any

var tables = map[string]Table{}

// AddTables records, by link path, the compiled code of packages that have been loaded.
func AddTables(added map[string]Table) {
	mu.Lock()
	defer mu.Unlock()
	maps.Copy(tables, added)
}

// TableOf returns the table of a package that a cell has imported, or nil.
func TableOf(path string) Table {
	mu.Lock()
	defer mu.Unlock()
	return tables[path]
}

// Mentioning lists the packages that have tables and whose declarations mention the given package. Its types can be
// found through theirs.
func Mentioning(path string) []string {
	mu.Lock()
	defer mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tables)), func(other string) bool {
		return !slices.Contains(exports[other].Mentions, path)
	})
}

// TableEntry returns the format of the expression that stands for an object in a Table, or "" if there is none.
func TableEntry(object types.Object) string {
	generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
	isGeneric := ok && generic.TypeParams().Len() > 0
	if !object.Exported() {
		return ""
	}
	switch object.(type) {
	case *types.Var:
		return "&%s"
	case *types.Func:
		if !isGeneric {
			return "%s"
		}
	case *types.TypeName:
		methods, isInterface := object.Type().Underlying().(*types.Interface)
		if isConstraint := isInterface && !methods.IsMethodSet(); !isGeneric && !isConstraint {
			return "(*%s)(nil)"
		}
	}
	return ""
}
