package shell

import (
	"context"
	"fmt"
	"go/types"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
)

// describe calls Describe on an RDD, a slice, or the rows of a file. It declares nothing.
func (sh *Shell) describe(ctx context.Context, argument string) error {
	code, err := sh.codeToDescribe(ctx, sh.withLead(argument))
	if err == nil {
		_, err = sh.session.Inspect(ctx, sh.nextCellName(), code)
	}
	return err
}

func (sh *Shell) codeToDescribe(ctx context.Context, argument string) (string, error) {
	name, codeErr := sh.session.TypeOf(argument)
	if codeErr == nil && name != "string" {
		t := sh.typeOfValue(argument)
		if t != nil && api.Is(t, "RDD") {
			return argument + "\n.Describe()", nil
		}
		if t != nil && isSlice(t) {
			return argument + "\nsc.Parallelize(" + sh.session.NextResult() + ").Describe()", nil
		}
		return "", fmt.Errorf("cannot describe %s: give an RDD, a slice or the path of a file", name)
	}
	inferred, err := sh.inferFile(ctx, argument)
	if err == nil {
		sh.sayNotes(inferred)
		return inferred.Declaration + "\n" + inferred.Read + ".Describe()", nil
	}
	// It is neither, so the error is that of what it looks more like.
	if codeErr != nil && (strings.Contains(argument, "(") || !strings.ContainsAny(argument, "./")) {
		return "", codeErr
	}
	return "", err
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}
