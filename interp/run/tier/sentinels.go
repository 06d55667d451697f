package tier

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/interp/backend/yaegi"
)

// An executor may decode a library's error before it has loaded any unit, so those that are linked in are named at
// once. The errors of other packages are named when their code is loaded.
func init() {
	for name, err := range yaegi.Sentinels {
		batch.NameSentinel(name, err)
	}
}
