package host

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ferro/ferro/interp/front/api"
)

func TestEveryDeclarationIsCarriedOut(t *testing.T) {
	if diff := cmp.Diff(api.HostFunctions(), slices.Sorted(maps.Keys(table()))); diff != "" {
		t.Errorf("-declared +carried out:\n%s", diff)
	}
}

func TestEveryLinkIsDeclared(t *testing.T) {
	for name := range new(Host).Links() {
		if !api.PieceNamed(name).IsLinked {
			t.Errorf("%s is no variable of the API", name)
		}
	}
}
