package swarm

import (
	"fmt"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
)

const (
	pieceSize = transport.PieceSize
	// maxDirect is the size up to which content comes with the driver's first answer, since a peer would cost more.
	maxDirect = 128 << 10
)

// nameOf identifies content in the whole application.
func nameOf(content *protocol.Content) string {
	switch kind := content.Kind.(type) {
	case *protocol.Content_Shared:
		return sharedName(kind.Shared.Key)
	case *protocol.Content_File:
		return fmt.Sprintf("file %q", kind.File.Path)
	}
	return fmt.Sprintf("code %q", content.GetCode())
}

func sharedName(key string) string { return "shared value " + key }
