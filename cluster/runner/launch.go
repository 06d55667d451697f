package runner

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/ferro/ferro/cluster/transport"
)

// readLaunch finds out what this executor is. The reader ends when its worker does, and is nil in a pod.
func readLaunch() (launch transport.Launch, worker io.Reader, err error) {
	if text, inPod := os.LookupEnv(transport.LaunchVariable); inPod {
		launch, err = podLaunch(text)
		return launch, nil, err
	}
	input := bufio.NewReader(os.Stdin)
	line, _ := input.ReadBytes('\n')
	if err := json.Unmarshal(line, &launch); err != nil || len(launch.Scratch) == 0 {
		return transport.Launch{}, nil,
			errors.New("an executor is started by a worker, which describes it on standard input; run `ferro worker`")
	}
	return launch, input, nil
}

func podLaunch(text string) (launch transport.Launch, err error) {
	id, err := strconv.ParseInt(os.Getenv(transport.IDVariable), 10, 32)
	// It holds the secret, which the commands that tasks run must not inherit.
	err = errors.Join(err, json.Unmarshal([]byte(text), &launch), os.Unsetenv(transport.LaunchVariable))
	if err != nil {
		return transport.Launch{},
			fmt.Errorf("%s and %s do not describe an executor: %w", transport.LaunchVariable, transport.IDVariable, err)
	}
	launch.ID, launch.Host = int32(id), os.Getenv(transport.HostVariable)
	launch.Advertised = launch.Host
	roots := launch.Scratch
	launch.Scratch = nil
	if len(roots) == 0 {
		roots = []string{os.TempDir()}
	}
	for _, root := range roots {
		dir, err := os.MkdirTemp(root, "ferro-executor-")
		if err != nil {
			return launch, fmt.Errorf("no place for shuffle output: %w", err)
		}
		launch.Scratch = append(launch.Scratch, dir)
	}
	return launch, nil
}
