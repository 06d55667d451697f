package hint

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Improve returns the best hint for an error with the given message in a line. Own is the checker's hint, and may be
// empty.
func Improve(own, message, line string) string {
	declaration := forAssignment(message, line)
	if nearest, ok := strings.CutPrefix(own, "did you mean "); ok && declaration != "" && !token.IsExported(nearest) {
		return own + " If not, " + declaration
	}
	if strings.HasPrefix(own, "it is declared") {
		return own
	}
	return cmp.Or(forCommand(line), declaration, own, ForMistake(message, line))
}

// ForMistake returns advice for the checker's message about a line, or "".
func ForMistake(message, line string) string {
	code := stringsAndComments().ReplaceAllString(line, `""`)
	return cmp.Or(forCommand(line), forAssignment(message, line), firstHabit(typeHabits(), message+"\n"+code),
		ForSyntax(line))
}

func forAssignment(message, line string) string {
	names, _, _ := strings.Cut(line, "=")
	if onlyAssigns().MatchString(line) &&
		slices.Contains(strings.Fields(strings.ReplaceAll(names, ",", " ")), strings.TrimPrefix(message, "undefined: ")) {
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

// typeHabits are matched against the checker's message, followed by a line break and the line of code.
var typeHabits = sync.OnceValue(func() []syntaxHabit {
	return []syntaxHabit{
		habit(`cannot call (\w+) \(variable of type (?:\[|map\[)`, "index with square brackets: $1[0]"),
		habit(`index -\d+ .*must not be negative`, "count from the end with len: a[len(a)-1]"),
		habit(`^too many arguments in call to agg\.Count\n`,
			"agg.Count() counts rows; agg.CountIf(x.OK) counts those in which an Option has a value"),
		habit(`^cannot index .* type Pair\[`, pairAdvice),
		habit(`^cannot index .* type RDD\[`, "an RDD has no index: write First() or Take(n)"),
		habit(`^cannot range over (\w+) .* type RDD\[`, "range over $1.Collect(), or $1.ToLocalIterator() if it is large"),
		habit(`^cannot range over .* type RDD\[`, "range over its Collect(), or its ToLocalIterator() if it is large"),
		habit(`^invalid argument: (\w+) .* type RDD\[.* built-in len`, "write $1.Count()"),
		habit(`^cannot use '(.*)' \(untyped rune constant \d+\) as string`, `strings take double quotes: "$1"`),
		habit(`^cannot convert .* type string\) to type u?int`, "write strconv.Atoi(s), which also gives an error"),
		habit(`^cannot convert .* type string\) to type float`, "write strconv.ParseFloat(s, 64), which also gives an error"),
		habit(`mismatched types (?:(?:untyped )?string and (?:untyped )?(?:int|float)|`+
			`(?:untyped )?(?:int|float)\w* and (?:untyped )?string)`,
			"turn a number into text with fmt.Sprint(n), and text into a number with strconv.Atoi(s)"),
		habit(`float constant\) truncated to u?int|mismatched types (?:int\d* and float64|float64 and int\d*)|`+
			`type int\d*\) as float64 value`,
			"numbers never convert themselves: write float64(n)"),
		habit(`is not used\n.*=>\s*\{`, "a block gives its value with return"),
		habit(`^cannot use (?:true|false) .* argument to SortBy`, "SortBy ascends; write SortByDesc for the other way"),
		habit(`^not enough arguments in call to (Fold|Aggregate|FoldByKey|AggregateByKey)\b[^\n]*\n(?s:.*)\)\s*\(`,
			"the arguments go in one list: $1(zero, f)"),
		habit(`^(?:not enough|too many) arguments in call to ([A-Z][\w]*|[a-z]+\.[A-Z]\w*)\n`, ":doc $1 says what it takes"),
		habit(`mismatched types time\.Time and`,
			`compare with a time: t.After(time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)), `+
				`or t.Format(time.DateOnly) > "2026-03-01"`),
		habit(`operator [<>]=? not defined on struct\)?\n`,
			"compare times with Before and After, and other structs by a field"),
		habit(`^in call to ((?:CSV|JSON|Parquet)File), cannot infer`,
			"name the rows' struct, as in sc.${1}[Row](path); :infer PATH writes it"),
		habit(`^in call to (ObjectFile|EmptyRDD), cannot infer`, "name the elements' type, as in sc.${1}[int](…)"),
		habit(`^in call to Foreach, type func\(.* of ([\w.]+) does not match`, "call it from a lambda: x => $1(x)"),
		habit(`^in call to \w+, type func\(.*, (?:err )?error\) of ([\w.]+) does not match`,
			"it also gives an error: write x => { y, err := $1(x); if err != nil { panic(err) }; return y }"),
		habit(`^in call to Parallelize, type map\[`, "it takes a slice: collect KV(k, v) for each entry of the map"),
		habit(`^in call to Parallelize, .*cannot infer`, "it takes a slice: sc.Parallelize([]int{1, 2, 3})"),
		habit(`^in call to (\w*Join|Cogroup|SubtractByKey), type RDD\[Pair\[.* inferred type`,
			"both sides need keys of one type: convert one with Map((k, v) => KV(…, v))"),
		habit(`^in call to (\w*Join|Cogroup|SubtractByKey), type RDD\[`, "both sides must be pairs: make them with KeyBy"),
		habit(`^in call to (Union|Intersection|Subtract), type RDD\[`,
			"both sides need elements of one type: convert one with Map"),
		habit(`^in call to Flat(Map|MapValues), type func\([^()]*\) \w.* inferred type func\(.*\) \[\][UW] `,
			"its function gives a slice; for one value, write $1"),
		habit(`^in call to \w*Partitions\w*, type func\([^()]*\) \w.* inferred type func\(.*\) \[\][UV] `,
			"its function gives a slice, as in rows => []int{len(rows)}"),
		habit(`^assignment mismatch: \d+ variables but RandomSplit`,
			"it gives a slice of RDDs: parts := …, then parts[0] and parts[1]"),
		habit(`^(?:cannot index|cannot range over|invalid argument:) (\w+) \(variable of struct type Shared\[`,
			"read a broadcast with $1.Value()"),
		habit(`^invalid operation: .*(?:mismatched types|non-numeric type) Accumulator\[`,
			"add to an accumulator with Add(1), and read it with Value()"),
		habit(`mismatched types (?:any and|.* and any\))`,
			"say what it holds, as in x.(float64), which is the type of JSON's numbers"),
		habit(`mismatched types Pair\[`, pairAdvice),
		habit(`^cannot use generic function None\b`, "compare a pointer, slice or map with nil; an Option has OK"),
		habit(`^StorageLevel\.\w+ undefined`, "write MemoryOnly, MemoryAndDisk or DiskOnly"),
		habit(`\(type string has no field or method (Split|Fields|Contains|HasPrefix|HasSuffix|`+
			`ToLower|ToUpper|TrimSpace|Trim|Replace|ReplaceAll|Index)\)`,
			"write strings.$1(s, …)"),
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
