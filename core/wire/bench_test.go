package wire_test

import (
	"context"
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
		attachments := &wire.Attachments{}
		encoded, err := codec.Encode(attachments, func(e *wire.Encoder) { e.Stage(stage) })
		fetch := func(_ context.Context, key string) (_ []byte, err error) {
			encoded, err = attachments.Get(key)
			return encoded, err
		}
		if err == nil {
			err = wire.NewCodec(noCode{}, nil).Decode(b.Context(), encoded, fetch, func(d *wire.Decoder) { d.Stage(nil) })
		}
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(encoded))/float64(len(outputs)), "bytes/output")
	}
}
