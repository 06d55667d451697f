package plan

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Memoized says that rows which agree in some fields may share one call of a function. The zero value says that they
// may not.
type Memoized struct {
	Reads  []kernel.Path
	Passes []kernel.Flow // The function copies these into its result, and each row has its own.
}

// KeyType returns a struct of the fields that are read, which is padded to the least size that a batch.Memo takes.
func (m Memoized) KeyType(row *batch.Type) *batch.Type {
	var fields []*batch.Type
	for _, path := range m.Reads {
		fields = append(fields, row.FieldAt(path).Type)
	}
	const wordSize = 8
	key := batch.StructOf(fields)
	for key.Size < batch.MinMemoWords*wordSize || key.Size%wordSize != 0 {
		fields = append(fields, batch.For[uint64]())
		key = batch.StructOf(fields)
	}
	return key
}
