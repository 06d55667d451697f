package wire_test

import (
	"fmt"
	"testing"

	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/wire"
)

// BenchmarkLargeStage encodes and decodes a stage that reads 1,000,000 map outputs on 1,000 hosts.
func BenchmarkLargeStage(b *testing.B) {
	outputs := make([]*executor.MapStatus, 1_000_000)
	for i := range outputs {
		host := fmt.Sprintf("10.0.%d.%d", i%1000/250, i%250)
		outputs[i] = &executor.MapStatus{
			Checksum: uint64(i), TaskID: int64(i), ExecutorID: fmt.Sprint(i % 1000), Host: host, Address: host + ":40000",
		}
	}
	stage, codec := &executor.Stage{Plan: &compute.Stage{}, Inputs: map[int][]*executor.MapStatus{0: outputs}},
		wire.NewCodec(noCode{}, nil)
	for b.Loop() {
		encoded, err := codec.Encode(nil, func(e *wire.Encoder) { e.Stage(stage) })
		if err == nil {
			err = codec.Decode(b.Context(), encoded, nil, func(d *wire.Decoder) { d.Stage(nil) })
		}
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(encoded))/float64(len(outputs)), "bytes/output")
	}
}
