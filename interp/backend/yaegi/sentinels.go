package yaegi

import "github.com/ferro/ferro/interp/backend/yaegi/internal/symbols"

// Sentinels yields each error variable of the packages that are linked in, under a name such as "io/fs.ErrNotExist".
func Sentinels(yield func(name string, err error) bool) {
	for _, sentinel := range symbols.Sentinels() {
		if !yield(sentinel.Name, sentinel.Err) {
			return
		}
	}
}
