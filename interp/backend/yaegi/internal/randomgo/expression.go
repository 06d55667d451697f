package randomgo

import (
	"slices"
	"strings"
)

// In a template «T» is an expression of type T, «=T» a variable that may be written, and «#T» a constant.
// No operator has only constants, which the compiler would reject if they overflowed.

var integerForms = []string{
	"(«T» + «T»)", "(«T» - «T»)", "(«T» * «T»)", "(«T» / («T» | 1))", "(«T» % («T» | 1))", "(«T» / 7)", "(«T» % 3)",
	"(«T» & «T»)", "(«T» | «#T»)", "(«T» ^ «T»)", "(«T» &^ «T»)", "(«#T» - «T»)",
	"(«T» << («uint8» % 70))", "(«T» >> («int» & 15))",
	"(«T» << 3)", "(-«T»)", "(^«T»)", "T(«integer»)", "T(«integer»)", "min(«T», «T»)",
	"max(«T», «#T», «T»)", "T(whole(float64(«float»)))",
}

var floatForms = []string{
	"(«T» + «T»)", "(«T» - «#T»)", "T(«T» * «T»)", "T(«T» / «T»)", "(-«T»)", "T(«integer»)",
	"T(«float»)", "min(«T», «T»)", "max(«T», «T»)",
}

var forms = map[string][]string{
	"int": {
		"len(«string»)", "len(«[]int»)", "len(«map[string]int»)", "«[]int»[«int»&1]",
		"«map[string]int»[«string»]", "«point».x", "«*point».x",
		"«point».sum(«int»)", "«*point».bump(«int»)", "«=point».bump(«int»)", "«func() int»()",
		"«=shape».bump(1)", "«shape».next.x",
		"copy(«[]int», «[]int»)", "func(any) int { return 0 }(«any»)",
	},
	"uint8":   {"«[3]uint8»[«uint8»%3]", "(«string» + \"z\")[«int»&1]", "«shape».tags[1]"},
	"float64": {"«point».y", "«shape».y"},
	"string": {
		"cut(«string» + «string»)", "(«string» + \"ab\")[«int»&1:]", "string(rune(«int32»))",
		"string([]byte(«string»))", "«point».name",
		"string([]rune(«string»))", "cut(fmt.Sprint(«any», «level», «bool», «int»))", "min(«string», «string»)",
	},
	"bool": {
		"(«int» < «int»)", "(«uint64» >= «uint64»)", "(«int8» == «#int8»)", "(«float64» <= «float64»)",
		"(«float32» != «float32»)",
		"(«float64» > «float64»)", "(«string» < «string»)", "(«string» == «string»)",
		"(«bool» && «bool»)", "(«bool» || «bool»)", "(!«bool»)",
		"(«point» == «point»)", "(«[3]uint8» != «[3]uint8»)", "(«any» == «any»)",
		"(«*point» == «*point»)", "(«[]int» == nil)", "(«bool» != «bool»)",
	},
	// Only slices without spare capacity are appended to, since Go does not say how much an append leaves.
	"[]int": {"[]int{«int», «int», «int»}", "append(«[]int»[:2:2], «int»)",
		"append(«[]int»[:1:1], «[]int»[:2]...)", "«[]int»[«int»&1:]", "make([]int, 2+«uint8»&3)"},
	"map[string]int": {"map[string]int{«string»: «int», \"key\": «int»}"},
	"point":          {"(point{«int», «float64», «string»})", "(point{y: «float64»})", "(*«*point»)", "«shape».point"},
	"*point":         {"(&«=point»)", "(&point{x: «int»})", "(&«=shape».point)", "new(«point»)", "«shape».next"},
	"shape":          {"(shape{«point», «[3]uint8», «*point»})"},
	"[3]uint8":       {"([3]uint8{«uint8», 2: «uint8»})", "«shape».tags"},
	"any":            {"any(«int»)", "any(«string»)", "any(«point»)", "any(«level»)", "any(«float64»)", "any(«bool»)"},
}

var literals = map[string][]string{
	"string":         {`""`, `"a"`, `"key"`, `"é\xff世"`},
	"bool":           {"true", "false"},
	"[]int":          {"[]int{1, 2, 3}", "[]int{9, 8, 7, 6}"},
	"map[string]int": {`map[string]int{"a": 1, "key": 2}`, "map[string]int{}"},
	"point":          {`point{1, 0.5, "p"}`, "point{}"},
	"*point":         {"&point{x: 4}"},
	"shape":          {"shape{next: &point{}}"},
	"[3]uint8":       {"[3]uint8{1, 2, 255}"},
	"any":            {"nil", "3", `"a"`, "level(2)"},
	"func() int":     {"func() int { return 5 }"},
	"float64":        {"0", "1.5", "-0.1", "1e300", "3"},
	"float32":        {"0", "0.1", "-2.5", "1e30", "16777217"},
	"int":            {"0", "1", "-7", "1 << 62", "12"},
	"int8":           {"-128", "127", "3", "-1"},
	"int64":          {"-1 << 63", "5", "1<<60 + 1<<36 + 1"},
	"uint64":         {"1<<64 - 1", "1 << 63", "9"},
}

func (g *generator) literal(typ string) string {
	if choices, ok := literals[typ]; ok {
		return g.oneOf(choices...)
	}
	return g.oneOf("0", "1", "2", "100", "255")
}

const maxDepth = 3

func (g *generator) expression(typ string, depth int) string {
	choices := forms[typ]
	if slices.Contains(integers, typ) {
		choices = append(slices.Clip(choices), integerForms...)
	} else if slices.Contains(floats, typ) {
		choices = append(slices.Clip(choices), floatForms...)
	}
	switch roll := g.IntN(24); {
	case depth >= maxDepth || roll < 8:
		return g.variable(typ, false)
	case roll == 8:
		return g.fill("pick(«bool», «T», «T»)", typ, depth+1)
	case roll == 9: // a call that changes what the rest of the expression reads
		return "func() " + typ + " {\n" + g.assignment(depth+1) + "return " + g.expression(typ, depth+1) + "\n}()"
	case typ == "func() int":
		return g.closure()
	}
	return g.fill(g.oneOf(choices...), typ, depth+1)
}

// closure returns a func() int that calls no other, so that nothing recurses.
func (g *generator) closure() string {
	return g.fill("func() int { «=int»++; return «=int» + int(«=uint8») }", "", maxDepth)
}

func (g *generator) fill(template, typ string, depth int) string {
	if typ != "" {
		template = strings.ReplaceAll(template, "T", typ)
	}
	return g.expand(template, func(name string) string {
		switch {
		case name == "integer":
			return g.expression(g.oneOf(integers...), depth)
		case name == "float":
			return g.expression(g.oneOf(floats...), depth)
		case name[0] == '=':
			return g.variable(name[1:], true)
		case name[0] == '#':
			return "(" + g.literal(name[1:]) + ")"
		}
		return g.expression(name, depth)
	})
}
