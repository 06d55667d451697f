package emit

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/front/abi"
)

// frame is the state of translating one function. The frame of an inlined function writes to its caller's body.
type frame struct {
	*emitter
	*body
	fn      *ssa.Function
	values  map[ssa.Value][]operand
	early   map[int64][]operand // The values that markers have saved. See package order.
	starts  []label             // The label of each block.
	results []operand
	// nilChecks has the blocks in which each pointer was checked.
	nilChecks map[ssa.Value][]*ssa.BasicBlock
	block     *ssa.BasicBlock
	following *ssa.BasicBlock // The block that is written after the current one.
	repeats   []bool          // By block, whether it is inside one of this function's loops.
	inLoop    bool
	at        token.Pos
	current   ssa.Instruction
	defers    operand // the list of deferred calls

	// For an inlined function.
	caller *frame
	end    label
}

func (e *emitter) newFrame(fn *ssa.Function, b *body) *frame {
	return &frame{
		emitter: e, body: b, fn: fn, at: fn.Pos(),
		values: map[ssa.Value][]operand{}, early: map[int64][]operand{}, nilChecks: map[ssa.Value][]*ssa.BasicBlock{},
	}
}

// reversePostorder puts each block after all that dominate it.
func reversePostorder(fn *ssa.Function) []*ssa.BasicBlock {
	var order []*ssa.BasicBlock
	seen := make([]bool, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		seen[block.Index] = true
		for _, next := range slices.Backward(block.Succs) {
			if !seen[next.Index] {
				visit(next)
			}
		}
		order = append(order, block)
	}
	visit(fn.Blocks[0])
	slices.Reverse(order)
	return order
}

func (f *frame) writeBlocks() {
	order := reversePostorder(f.fn)
	rank, inLoop := make([]int, len(f.fn.Blocks)), make([]bool, len(order))
	for i, block := range order {
		rank[block.Index] = i
	}
	for i, block := range order {
		for _, next := range block.Succs {
			for inside := rank[next.Index]; inside <= i; inside++ {
				inLoop[inside] = true
			}
		}
	}
	for _, block := range f.fn.Blocks {
		f.starts, f.repeats = append(f.starts, f.newLabel()), append(f.repeats, inLoop[rank[block.Index]])
	}
	f.block = order[0]
	for _, input := range inputs(f.fn) {
		f.addView(input)
	}
	for i, block := range order {
		f.inLoop = inLoop[i] || f.caller != nil && f.caller.inLoop
		f.following = order[(i+1)%len(order)]
		f.writeBlock(block)
	}
}

func (f *frame) writeBlock(block *ssa.BasicBlock) {
	f.block = block
	f.place(f.starts[block.Index])
	for _, instruction := range block.Instrs {
		f.current = instruction
		if pos := instruction.Pos(); pos.IsValid() {
			f.at = pos
		}
		if f.at.IsValid() && f.isUsers(f.fn) {
			f.pos = f.at
		}
		if value, ok := instruction.(ssa.Value); ok {
			f.values[value] = f.compute(value)
			f.addView(value)
		} else {
			f.perform(instruction)
		}
	}
}

func (f *frame) phi(phi *ssa.Phi) operand {
	if f.values[phi] == nil {
		f.values[phi] = []operand{f.register(f.shape(phi.Type()))}
	}
	return f.values[phi][0]
}

// edge assigns the phis of a successor block as one parallel assignment, and jumps to that block.
func (f *frame) edge(successor int) {
	next := f.block.Succs[successor]
	var targets, sources []operand
	for _, instruction := range next.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			targets = append(targets, f.phi(phi))
			sources = append(sources, f.value(phi.Edges[slices.Index(next.Preds, f.block)]))
		}
	}
	for i, source := range sources {
		if slices.ContainsFunc(targets[:i], func(target operand) bool { return target.text == source.text }) {
			sources[i] = f.set(source.shape, "%s", source)
		}
	}
	for i, target := range targets {
		f.line("%s = %s", target, sources[i])
	}
	f.line("%s", f.starts[next.Index].jump())
}

func (f *frame) branch(instruction *ssa.If) {
	condition, taken := f.variable(instruction.Cond).text, 0
	// A comparison that is used only here moves into the if. It is negated if that lets control fall through to the first
	// successor, except for floats, where NaN would make that wrong.
	if test, ok := instruction.Cond.(*ssa.BinOp); ok && len(*test.Referrers()) == 1 && test.Block() == f.block {
		last := len(f.lines) - 1
		comparison, isLast := strings.CutPrefix(f.lines[last], condition+" = ")
		if left, right, ok := strings.Cut(comparison, " "+test.Op.String()+" "); ok && isLast {
			f.lines, condition = f.lines[:last], comparison
			if !hasFloat(f.shape(test.X.Type())) && f.following == f.block.Succs[0] {
				condition, taken = left+" "+opposites[test.Op].String()+" "+right, 1
			}
		}
	}
	f.line("if %s {", condition)
	f.edge(taken)
	f.line("}")
	f.edge(1 - taken)
}

var opposites = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS,
	token.GTR: token.LEQ, token.LEQ: token.GTR,
}

func (f *frame) leave(instruction *ssa.Return) {
	if f.omitsDefers() {
		f.line("%s", f.escape) // The escape runs the deferred calls and returns the results.
		return
	}
	for i, result := range f.valueList(instruction.Results) {
		f.line("%s = %s", f.results[i], result)
	}
	if f.caller != nil {
		f.line("%s", f.end.jump())
	} else {
		f.line("return")
	}
}

func (f *frame) isTrusted(instruction ssa.Instruction) bool {
	return instruction != nil && f.pkg.Prog.Fset.Position(instruction.Pos()).Filename == abi.Trusted
}

// site returns the index in Sites of the place that is being translated, and adds the place if need be.
func (f *frame) site() int {
	var positions []token.Position
	for at := f; at != nil; at = at.caller {
		if at.at.IsValid() && f.isUsers(at.fn) && !isWrapper(at.fn) {
			positions = append(positions, f.pkg.Prog.Fset.Position(at.at))
		}
	}
	if last := len(f.Sites) - 1; last < 0 || !slices.Equal(f.Sites[last], positions) {
		f.Sites = append(f.Sites, positions)
	}
	return len(f.Sites) - 1
}

// raise returns statements that start a panic by calling a helper, which takes the thread, the site and args.
func (f *frame) raise(name string, helper any, args ...operand) string {
	call := fmt.Sprintf("%s(g, %d", f.helper(name, helper), f.site())
	if len(args) > 0 {
		call += ", " + joined(args)
	}
	return call + "); " + f.escape
}

// failIf writes an if that runs the statements from raise when a condition holds.
func (f *frame) failIf(condition, raise string) {
	f.line("if %s { %s }", condition, raise)
}

// checkFailed writes the check that must follow each call that may have panicked.
func (f *frame) checkFailed() {
	f.line("if g.Failed { %s }", f.raise("Unwind", support.Unwind))
}
