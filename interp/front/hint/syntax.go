package hint

import (
	"regexp"
	"strings"
	"sync"
)

// ForSyntax returns ferro's spelling of the Scala or Python in a line that did not parse or check, or "".
func ForSyntax(line string) string {
	code := stringsAndComments().ReplaceAllString(line, `""`)
	var advice []string
	if strings.Contains(code, ".map(") { // The parser stops here first, because map is a keyword of Go.
		advice = append(advice, "operators start with a capital: .Map(…)")
	}
	if habit := firstHabit(syntaxHabits(), code); habit != "" {
		advice = append(advice, habit)
	}
	return strings.Join(advice, "; ")
}

type syntaxHabit struct {
	pattern *regexp.Regexp
	advice  string // may name the pattern's groups
}

// The patterns are compiled at the first error, to keep them out of start-up.
var stringsAndComments = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.[0-9a-fA-F]*|[^'\\])'|` + "`[^`]*`" + `|//.*`)
})

var syntaxHabits = sync.OnceValue(func() []syntaxHabit {
	return []syntaxHabit{
		habit(`^\s*(?:lazy\s+)?(?:val|let)\s+(\w+)\s*[:=]`, "write $1 := …"),
		habit(`^\s*var\s+(\w+)\s*:\s*\w`, "write $1 := …, or var $1 int"),
		habit(`^\s*def\s+(\w+)`, "write func $1(x int) int { return … }"),
		habit(`^\s*(?:case\s+)?class\s+(\w+)`, "write type $1 struct { Name string; Age int }"),
		habit(`^\s*(?:from\s+\w[\w.]*\s+import\b|import\s+(?:org\.|scala\.|java\.|pyspark\b))`,
			"sc and the RDD operators need no import"),
		habit(`^\s*import\s+([a-z]\w*)\s*$`, `write import "$1"; common packages need no import`),
		habit(`^\s*import\s+\w+\s+as\s`,
			`a Go package is imported as import name "path"; common packages need no import`),
		habit(`^\s*(scala>|>>>|In \[\d+\]:)\s`, "leave out the prompt $1"),
		habit(`\blambda\s+(\w+(?:\s*,\s*\w+)+)\s*:`, "write ($1) => …"),
		habit(`\blambda\s+(\w+)\s*:`, "write $1 => …"),
		habit(`\blambda\s*:`, "write () => …"),
		habit(`\{\s*case\s*(\([\w\s,()]*\))\s*=>`, "write Map($1 => …), in round brackets and without case"),
		habit(`\.(\w+)\s*\{\s*(\w+)\s*=>`, "a lambda goes in round brackets: .$1($2 => …)"),
		// The parser stops at a tuple, wherever the line's underscores are.
		habit(`=>\s*\(\s*([\w.]+)\s*,\s*([\w.]+)\s*\)`, "there are no tuples: write KV($1, $2)"),
		habit(`=>\s*\(\s*((?:[^(),]|\([^()]*\))+),(?:[^(),]|\([^()]*\))+\)\s*\)`,
			"there are no tuples: write KV(key, value)"),
		habit(`\._[1-9]\b`, PairAdvice),
		habit(`\(\s*_\s*([-+*/]|&&|\|\|)\s*_\s*[,)]`, "write (a, b) => a $1 b"),
		habit(`\(\s*_\s*([-+*/%]|[<>]=?|[=!]=)\s*([\w.]+)\s*\)`, "write x => x $1 $2"),
		habit(`\(\s*_\s*(?:[-+*/%<>.]|[=!]=)`, "name the parameter: x => …"),
		habit(`=>\s*if\b|=>[^{]*(?:\sif\s.*\selse\s|\s\?\s.*:)`,
			"if is no expression: write x => { if condition { return a }; return b }"),
		habit(`\(\s*(\w+|\([\w\s,]*\))\s*->`, "write $1 => …"),
		habit(`\bfor\s*\(?\s*(\w+)\s*(?:\sin\s|<-)\s*range\(`, "write for $1 := range n { … }"),
		habit(`\[.+\sfor\s+\w+\s+in\s`, "there are no comprehensions: write a for loop, or r.Map(x => …)"),
		habit(`\bfor\s*(?:\(\s*(\w+)\s*<-|\s(\w+)\s+in\s)`, "write for _, $1$2 := range items { … }"),
		habit(`\(\s*(\w+)\s+to\s+(\w+)\s*[,)]`, "write sc.Range($1, $2+1)"),
		habit(`(?:\(\s*(\w+)\s+until\s+|\(range\(\s*(\w+)\s*,\s*)(\w+)\s*[,)]`, "write sc.Range($1$2, $3)"),
		habit(`\(range\(\s*(\w+)\s*\)`, "write sc.Range(0, $1)"),
		habit(`(?:[(=]|^)\s*\[\s*[\w".]+\s*,`, "a slice names its type: []int{1, 2, 3}"),
		habit(`'([^'"\\]{2,})'`, `strings take double quotes: "$1"`),
		habit(`\b[sf]""`, `write fmt.Sprintf("%v", x)`),
		habit(`^\s*while\b`, "write for condition { … }"),
		habit(`^\s*\}?\s*elif\b`, "write } else if condition {"),
		habit(`^\s*(?:if|else|for)\b[^{]*:\s*$`, "a block goes in braces, with no colon"),
		habit(`[\w)"]\s+and\s+[\w("]`, "write && for and"),
		habit(`[\w)"]\s+or\s+[\w("]`, "write || for or"),
		habit(`(?:=>|\bif|[(=])\s*not\s+[\w(]`, "write ! for not"),
		habit(`[\w)"]\s+(?:in|contains)\s+[\w("]`, "write strings.Contains(s, part) or slices.Contains(items, x)"),
		habit(`\bnew\s+([A-Z]\w*)`, "write $1{…}"),
		habit(`\bascending\s*=[^=]`, "SortBy ascends; write SortByDesc for the other way"),
		habit(`[(,]\s*\w+=[\w"][^;{]*\)`, `arguments have no names; a file's options are strings, such as "header=false"`),
		habit(`[\w)]\s*\*\*\s*\d`, "write math.Pow(x, y)"),
		habit(`\bsc\.range\s*\(`, "operators start with a capital: sc.Range(0, n)"),
		habit(`^\s*#(?:[^!]|$)`, "a comment starts with //"),
	}
})
