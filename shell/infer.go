package shell

import (
	"cmp"
	"context"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// infer declares the struct for a file, and a variable that holds the file's RDD.
func (sh *Shell) infer(ctx context.Context, argument string) error {
	inferred, err := sh.inferFile(ctx, argument)
	if err != nil {
		return err
	}
	binding := sh.variableFor(inferred.Name) + " := " + inferred.Read
	code := strings.TrimSpace(inferred.Declaration) + "\n" + binding
	if _, err := sh.run(ctx, sh.nextCellName(), code, interp.Cell); err != nil {
		return err
	}
	sh.sayNotes(inferred)
	sh.out.say("%s", sh.out.Highlight(termtext.EscapeLines(code)))
	sh.remember(binding) // so that an option can be added with Up
	return nil
}

// sayNotes prints what inference has assumed or left unread, as comments.
func (sh *Shell) sayNotes(inferred files.Inferred) {
	for _, note := range inferred.Notes {
		sh.out.say("%s", sh.out.Highlight(termtext.EscapeLines("// "+note+".")))
	}
}

// inferFile takes a path, and any options after it.
func (sh *Shell) inferFile(ctx context.Context, argument string) (files.Inferred, error) {
	words := splitWords(argument)
	for len(words) > 1 && !strings.Contains(words[1], "=") { // Tab completes a path with its blanks, and without quotes
		words = append([]string{words[0] + " " + words[1]}, words[2:]...)
	}
	return sh.sc.Files().Infer(ctx, complete.ExpandHome(words[0]), words[1:]...)
}

// variableFor names the RDD of data that is called name. It hides no package and nothing that the user has declared,
// except the RDD that an earlier :infer made of the same data.
func (sh *Shell) variableFor(name string) string {
	base := cmp.Or(unexported(name), "rows")
	isFree := func(variable string) bool {
		for _, value := range sh.session.Names() {
			if value.Name == variable {
				return value.Type == "RDD["+name+"Row]"
			}
		}
		isPackage := func(importPath string) bool { return path.Base(importPath) == variable }
		return !token.IsKeyword(variable) && types.Universe.Lookup(variable) == nil && variable != "main" &&
			variable != "init" && variable != "agg" && sh.session.Imports()[variable] == "" &&
			!slices.ContainsFunc(stdlib.Paths(), isPackage)
	}
	variable := base
	for n := 1; !isFree(variable); n++ {
		variable = base + "RDD"
		if n > 1 {
			variable += strconv.Itoa(n)
		}
	}
	return variable
}

// unexported lowers an identifier's first word, so that DailySales gives dailySales and URLList gives urlList.
func unexported(name string) string {
	letters := []rune(name)
	for i := 0; i < len(letters) && unicode.IsUpper(letters[i]); i++ {
		if i > 0 && i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
			break
		}
		letters[i] = unicode.ToLower(letters[i])
	}
	return string(letters)
}

// splitWords cuts at blanks, but not inside a word that is quoted as Go would.
func splitWords(text string) (words []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		word := strings.Fields(text)[0]
		length := len(word)
		if quoted, err := strconv.QuotedPrefix(text); err == nil {
			length = len(quoted)
			word, _ = strconv.Unquote(quoted)
		}
		words, text = append(words, word), text[length:]
	}
	return words
}
