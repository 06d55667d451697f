package randomgo

import (
	"fmt"
	"strings"
)

var places = map[string][]string{
	"int":     {"«=point».x", "«*point».x", "«[]int»[«int»&1]", "«map[string]int»[«string»]", "«=shape».x"},
	"uint8":   {"«=[3]uint8»[«uint8»%3]", "«=shape».tags[2]"},
	"float64": {"«=point».y"},
	"string":  {"«*point».name"},
	"point":   {"*«*point»", "«=shape».point"},
}

func (g *generator) place(typ string, depth int) string {
	if choices := places[typ]; choices != nil && g.IntN(2) == 0 {
		return g.fill(g.oneOf(choices...), typ, depth+2)
	}
	return g.variable(typ, true)
}

func (g *generator) assignment(depth int) string {
	a, b := g.oneOf(allTypes...), g.oneOf(allTypes...)
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("%s, %s = %s, %s\n",
			g.place(a, depth), g.place(b, depth), g.expression(a, depth), g.expression(b, depth))
	case 1:
		return fmt.Sprintf("%s, %s = swap(%s, %s)\n",
			g.place(a, depth), g.place(b, depth), g.expression(b, depth), g.expression(a, depth))
	case 2:
		return fmt.Sprintf("%s, %s = %[2]s, %[1]s\n", g.place(a, maxDepth), g.place(a, maxDepth))
	case 3, 4:
		a = g.oneOf(integers...)
		return fmt.Sprintf("%s %s= %s\n", g.place(a, depth), g.oneOf("+", "-", "*", "^", "|"), g.expression(a, depth))
	}
	return fmt.Sprintf("%s = %s\n", g.place(a, depth), g.expression(a, depth))
}

var simpleStatements = []string{
	"out += fmt.Sprintln(«integer», «float», «string», «bool», «point», «[]int»)",
	"out += fmt.Sprintf(\"%T %[1]v %+v;\", «any», «*point»)",
	"«=int», «=bool» = «map[string]int»[«string»]",
	"«=string», «=bool» = «any».(string)",
	"delete(«map[string]int», «string»)",
	"clear(«[]int»)",
	"«=int»++",
	"«=int» /= «int»",
	"«=int» = «[]int»[«int»%5]",
	"for k, v := range «map[string]int» { func(n *uint16) { *n += uint16(len(k) + v) }(&«=uint16») }",
	"{ method := «point».sum; «=point».x++; «=int» = method(1) }",
}

func (g *generator) statement(depth int) string {
	g.budget--
	switch roll := g.IntN(20); {
	case roll < 2:
		typ := g.oneOf(allTypes...)
		value := g.expression(typ, 0)
		return fmt.Sprintf("%s := %s\n_ = %[1]s\n", g.declare(typ), value)
	case roll < 5:
		return g.fill(g.oneOf(simpleStatements...), "", 1) + "\n"
	case roll < 7 && len(g.loops) > 0:
		return fmt.Sprintf("if %s { %s %s }\n",
			g.expression("bool", 1), g.oneOf("break", "continue"), g.oneOf(append(g.loops, "")...))
	case roll == 7 && g.result != "":
		return fmt.Sprintf("if %s { return %s }\n", g.expression("bool", 1), g.expression(g.result, 1))
	case roll < 13 || depth >= maxDepth || g.budget <= 0:
		return g.assignment(0)
	}
	return g.compound(depth + 1)
}

func (g *generator) block(depth int) string {
	outer := len(g.scope)
	var text strings.Builder
	for range 1 + g.IntN(3) {
		text.WriteString(g.statement(depth))
	}
	g.scope = g.scope[:outer]
	return text.String()
}

func (g *generator) compound(depth int) string {
	outer := len(g.scope)
	defer func() { g.scope = g.scope[:outer] }()
	switch g.IntN(8) {
	case 0, 1:
		return fmt.Sprintf("if %s {\n%s} else {\n%s}\n", g.expression("bool", 0), g.block(depth), g.block(depth))
	case 2:
		return g.fill("switch «int» & 3 {\ncase 1, «int»:\n", "", 1) + g.block(depth) + g.oneOf("", "fallthrough\n") +
			"default:\n" + g.block(depth) + "case 2:\n" + g.block(depth) + "}\n"
	case 3:
		subject := g.expression("any", 1)
		return fmt.Sprintf("switch %s := %s.(type) {\ncase int:\n_ = %[1]s\n%[3]scase fmt.Stringer, "+
			"nil:\nout += fmt.Sprint(%[1]s)\n}\n",
			g.declare("int"), subject, g.block(depth))
	case 4:
		return g.functionWithDefer(depth)
	}
	return g.loop(depth)
}

func (g *generator) loop(depth int) string {
	label, limit := g.fresh("L"), g.fill("int(«uint8» % 4)", "", 1)
	sequence, text := g.expression(g.oneOf("[]int", "[3]uint8"), 1), g.expression("string", 1)
	i := g.counter()
	heading := fmt.Sprintf(g.oneOf(
		"for %[1]s, n := 0, %[2]s; %[1]s < n; %[1]s++ {\n",
		"for %[1]s := range %[2]s {\n",
		"for %[1]s := range upTo(%[2]s) {\n",
		"for %[1]s, v := range %[3]s {\nout += fmt.Sprint(v)\n",
		"for %[1]s, r := range cut(%[4]s) {\nout += fmt.Sprint(r)\n",
	), i, limit, sequence, text)
	g.loops = append(g.loops, label)
	body := g.block(depth)
	g.loops = g.loops[:len(g.loops)-1]
	keep := g.oneOf("", fmt.Sprintf("%s = func() int { return %s }\n", g.variable("func() int", true), i))
	return fmt.Sprintf("%s:\n%s%s%sif %s > 99 { continue %[1]s }\n}\n", label, heading, keep, body, i)
}

func (g *generator) functionWithDefer(depth int) string {
	loops, result := g.loops, g.result
	defer func() { g.loops, g.result = loops, result }()
	typ := g.oneOf(allTypes...)
	target := g.variable(typ, true)
	g.loops, g.result = nil, ""
	named := g.declare(typ)
	opening := fmt.Sprintf("%s = func() (%s %s) {\n%[2]s = %[1]s\n", target, named, typ)
	argument := g.expression("int", 1)
	deferred := fmt.Sprintf("defer func(n int) {\nout += fmt.Sprint(n, %s)\n%s}(%s)\n",
		g.oneOf("recover()", "recover()", "0"), g.block(depth), argument)
	g.result = typ
	return opening + deferred + g.block(depth) + g.oneOf("", "", g.fill("if «bool» { panic(«any») }\n", "", 1)) +
		"return\n}()\n"
}
