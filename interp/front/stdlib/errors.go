package stdlib

import "go/types"

// Errors lists the names of a package's exported variables whose values are errors.
func Errors(pkg *types.Package) (names []string) {
	errorType := types.Universe.Lookup("error").Type()
	for _, name := range pkg.Scope().Names() {
		if v, ok := pkg.Scope().Lookup(name).(*types.Var); ok && v.Exported() && types.AssignableTo(v.Type(), errorType) {
			names = append(names, name)
		}
	}
	return names
}
