package kernel

import "github.com/ferro/ferro/core/batch"

// Packing puts some fields of a value side by side, in a struct of their own.
type Packing struct {
	Type  *batch.Type
	Flows []Flow // from a value to that struct
}

// NewPacking packs the fields that some paths lead to, in that order.
func NewPacking(value *batch.Type, fields [][]int) *Packing {
	var types []*batch.Type
	var flows []Flow
	for i, path := range fields {
		types, flows = append(types, value.FieldAt(path).Type), append(flows, Flow{From: path, To: Path{i}})
	}
	return &Packing{batch.StructOf(types), flows}
}

// Unpacking returns the flows from the struct back to a value.
func (p *Packing) Unpacking() (flows []Flow) {
	for _, flow := range p.Flows {
		flows = append(flows, Flow{From: flow.To, To: flow.From})
	}
	return flows
}
