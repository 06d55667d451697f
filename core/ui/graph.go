package ui

import (
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/status"
)

// The graph's measures, in pixels.
const (
	nodeWidth, nodeHeight = 262, 68
	nodeGap               = 18
	stagePadding          = 14
	stageHeading          = 52
	stageWidth            = nodeWidth + 2*stagePadding
	columnGap, rowGap     = 38, 16

	maxDrawnStages = 60
)

// graph is a job's stages from left to right, each with its steps from top to bottom.
type graph struct {
	Width, Height int
	Stages        []*stageBox
	Edges         []edge
	Hidden        int // the earliest stages
}

type box struct{ X, Y, Width, Height int }

type stageBox struct {
	stageRow
	Box   box
	Nodes []node
}

type node struct {
	step
	Box box
}

type edge struct {
	Path      string // in SVG's language
	IsShuffle bool
}

// drawGraph lays out the graph of some stages, which must be listed with parents first.
func drawGraph(stages []status.Stage) graph {
	g := graph{Hidden: max(len(stages)-maxDrawnStages, 0)}
	stages = stages[g.Hidden:]
	// Each stage goes as far right as its readers allow, which keeps edges short.
	fromEnd, lastColumn := map[int]int{}, 0
	for _, stage := range slices.Backward(stages) {
		lastColumn = max(lastColumn, fromEnd[stage.ID])
		for _, parent := range stage.ParentIDs {
			fromEnd[parent] = max(fromEnd[parent], fromEnd[stage.ID]+1)
		}
	}
	filled, byID := make([]int, lastColumn+1), map[int]*stageBox{}
	for _, stage := range stages {
		column := lastColumn - fromEnd[stage.ID]
		s := placeStage(stage, column*(stageWidth+columnGap), filled[column])
		filled[column] += s.Box.Height + rowGap
		g.Width, g.Height = max(g.Width, s.Box.X+stageWidth), max(g.Height, s.Box.Y+s.Box.Height)
		g.Stages, byID[stage.ID] = append(g.Stages, s), s
		g.joinSteps(s)
		for _, id := range stage.ParentIDs {
			if parent := byID[id]; parent != nil {
				g.joinStages(parent, s)
			}
		}
	}
	return g
}

func placeStage(stage status.Stage, x, y int) *stageBox {
	s := &stageBox{stageRow: stageRow{Stage: stage}}
	top := y + stageHeading
	for _, step := range stepsOf(&stage.StageInfo) {
		s.Nodes = append(s.Nodes, node{step, box{x + stagePadding, top, nodeWidth, nodeHeight}})
		top += nodeHeight + nodeGap
	}
	s.Box = box{x, y, stageWidth, top - nodeGap + stagePadding - y}
	return s
}

func (n node) reads(other node) bool {
	return slices.ContainsFunc(n.parents, func(id int) bool { return slices.Contains(other.ids, id) })
}

func (g *graph) joinSteps(s *stageBox) {
	for i, child := range s.Nodes {
		for j, parent := range s.Nodes[:i] {
			from, to := parent.Box, child.Box
			switch right := from.X + nodeWidth; {
			case !child.reads(parent):
			case j == i-1:
				g.Edges = append(g.Edges, edge{Path: fmt.Sprintf("M%d %d V%d", from.X+nodeWidth/2, from.Y+nodeHeight, to.Y)})
			default: // round the side of the steps between
				g.Edges = append(g.Edges, edge{
					Path: fmt.Sprintf("M%d %d h9 V%d h-9", right, from.Y+nodeHeight*3/4, to.Y+nodeHeight/4),
				})
			}
		}
	}
}

func (g *graph) joinStages(parent, child *stageBox) {
	if len(parent.Nodes) == 0 {
		return
	}
	last := parent.Nodes[len(parent.Nodes)-1]
	for _, reader := range child.Nodes {
		if slices.Contains(reader.parents, last.ID) {
			x1, y1, x2, y2 := last.Box.X+nodeWidth, last.Box.Y+nodeHeight/2, reader.Box.X, reader.Box.Y+nodeHeight/2
			const bend = 40
			path := fmt.Sprintf("M%d %d C%d %d %d %d %d %d H%d", x1, y1, x1+bend, y1, x2-bend-8, y2, x2-8, y2, x2)
			g.Edges = append(g.Edges, edge{Path: path, IsShuffle: true})
		}
	}
}
