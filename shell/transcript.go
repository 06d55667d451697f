package shell

import (
	"context"
	"strings"
)

// splitTranscript returns the inputs in text that was copied from a shell or the manual, or nil if it does not start
// with a prompt.
func splitTranscript(text string) (inputs []string) {
	if !strings.HasPrefix(strings.TrimLeft(text, " \n"), firstPrompt) {
		return nil
	}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(strings.TrimLeft(line, " "), "\n") + " "
		if input, ok := strings.CutPrefix(line, firstPrompt); ok {
			inputs = append(inputs, strings.TrimSpace(input))
		} else if more, ok := strings.CutPrefix(line, strings.TrimLeft(morePrompt, " ")); ok {
			inputs[len(inputs)-1] += "\n" + strings.TrimSuffix(more, " ")
		} else if len(inputs) > 0 && unfinished(inputs[len(inputs)-1]) { // typed on from a pasted first line
			inputs[len(inputs)-1] += "\n" + line
		}
	}
	return inputs
}

// executeEach stops at the first input that fails.
func (sh *Shell) executeEach(ctx context.Context, inputs []string) error {
	for _, input := range inputs {
		if input == "" {
			continue
		}
		if err := sh.execute(ctx, input); err != nil {
			return err
		}
	}
	return nil
}
