package hint

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Improve returns the best hint for an error that the checker has found in a line. Own is the checker's hint, and
// undefined is the name that it could not find. Either may be empty.
func Improve(own, undefined, line string) string {
	declaration := forAssignment(undefined, line)
	if nearest, ok := strings.CutPrefix(own, "did you mean "); ok && declaration != "" && !token.IsExported(nearest) {
		return own + " If not, " + declaration
	}
	if strings.HasPrefix(own, "it is declared") {
		return own
	}
	return cmp.Or(forCommand(line), declaration, own, ForSyntax(line))
}

// ForUnparsed returns advice for a line that is not Go, or "".
func ForUnparsed(line string) string { return cmp.Or(forCommand(line), ForSyntax(line)) }

func forAssignment(undefined, line string) string {
	names, _, _ := strings.Cut(line, "=")
	if onlyAssigns().MatchString(line) && slices.Contains(strings.Fields(strings.ReplaceAll(names, ",", " ")), undefined) {
		return "a new name is declared with " + strings.TrimSpace(names) + " := …"
	}
	return ""
}

// forCommand returns ferro's way to do what a line would do at another prompt, or "".
func forCommand(line string) string { return firstHabit(promptHabits(), line) }

var onlyAssigns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w\s,]+=[^=>]`) })

var promptHabits = sync.OnceValue(func() []syntaxHabit {
	return []syntaxHabit{
		habit(`^\s*(?:!\s*)?((?:ls|pwd|cat|head|wc|du)(?:\s+[-\w./~*].*)?)$`, "write :sh $1"),
		habit(`^\s*%?cd(?:\s+[\w./~]|$)`, `write os.Chdir("folder")`),
		habit(`^\s*(?:clear|cls)\s*$`, "Ctrl-L clears the screen"),
		habit(`^\s*%+time(?:it)?\b`, "write :time CODE"),
		habit(`^\s*%(?:run|load)\b`, "write :load FILE"),
		habit(`^\s*(?:\\q|\.quit|\.exit)\s*$`, "leave the shell with :quit or Ctrl-D"),
		habit(`^\s*(?:[%\\]\w|\.help\s*$|\?\s*$)`, "commands start with a colon; :help lists them"),
		habit(`^\s*(?:\?+\s*([\w.]+)|([\w.]+)\?+)\s*$`, "write :doc $1$2"),
		habit(`^\s*type\((.*)\)\s*$`, "write :type $1"),
		habit(`(?i)^\s*select\s.*\bfrom\s`,
			"there is no SQL: :infer PATH gives an RDD of structs, for Filter, Summarize and Show"),
		habit(`(?i)\.group_?by\(.*\)\s*\.agg\(`, summarizeAdvice),
		habit(`^\s*_\s*$`, "results are named res0, res1 and so on; a line that starts with a dot continues the last"),
	}
})

func habit(pattern, advice string) syntaxHabit {
	return syntaxHabit{regexp.MustCompile(pattern), advice}
}

func firstHabit(habits []syntaxHabit, text string) string {
	for _, h := range habits {
		if match := h.pattern.FindStringSubmatchIndex(text); match != nil {
			return string(h.pattern.ExpandString(nil, h.advice, text, match))
		}
	}
	return ""
}
