package script

import (
	"cmp"
	"go/types"
	"strconv"

	"github.com/ferro/ferro/interp/front/api"
)

// names gives each declaration of a name after the first a spelling of its own: f, f_2, f_3.
type names struct {
	taken     map[string]bool // The names that occur anywhere in the script.
	used      map[string]bool // The names used so far, whether the user's, the API's or Go's.
	spellings map[string]string
}

func newNames() *names {
	return &names{taken: map[string]bool{}, used: map[string]bool{}, spellings: map[string]string{}}
}

func (n *names) reserve(name string) { n.taken[name] = true }

func (n *names) use(name string) { n.used[name] = true }

func (n *names) current(name string) string { return cmp.Or(n.spellings[name], name) }

// declareHoisted declares a function, type or constant, which the whole script sees. It is renamed if the name was
// declared before, or if earlier cells used the API's or Go's meaning of it, which this would shadow.
func (n *names) declareHoisted(name string) {
	n.declare(name, n.spellings[name] != "" || n.used[name] && isPredeclared(name))
}

func (n *names) declareVariable(name string, mayRedeclare bool) {
	n.declare(name, n.spellings[name] != "" && !mayRedeclare)
}

func (n *names) declare(name string, respell bool) {
	spelling := n.current(name)
	for i := 2; respell && name != "_" && n.taken[spelling]; i++ {
		spelling = name + "_" + strconv.Itoa(i)
	}
	n.spellings[name], n.taken[spelling] = spelling, true
}

func isPredeclared(name string) bool {
	return types.Universe.Lookup(name) != nil || api.Lookup(name) != nil || api.AutoImports()[name] != "" ||
		name == api.AggregatesName
}
