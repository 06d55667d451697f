package jupyter

import (
	"strings"
	"time"

	"github.com/ferro/ferro/core/redact"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell"
)

// abortWait is how long the kernel waits, after a cell has failed, for the rest of a "Run All" to arrive.
const abortWait = 50 * time.Millisecond

type executeRequest struct {
	Code         string `json:"code"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	StopOnError  bool   `json:"stop_on_error"`
}

// handleExecute runs a cell. If that fails, the cells that were queued behind it are not run.
func (k *Kernel) handleExecute(r request) {
	var queued []request
	k.answer(r, func() object {
		return withContent(r, executeRequest{StoreHistory: true, StopOnError: true}, func(cell executeRequest) object {
			reply := k.execute(r, cell)
			// They are taken before the reply is sent, so that a cell which is sent in answer to the error does run.
			if reply["status"] == "error" && cell.StopOnError && !cell.Silent {
				queued = k.takeQueued()
			}
			return reply
		})
	})
	for _, next := range queued {
		if next.kind == "execute_request" {
			k.answer(next, func() object { return object{"status": "aborted"} })
		} else {
			k.handleShell(next)
		}
	}
}

func (k *Kernel) takeQueued() (queued []request) {
	for {
		select {
		case r := <-k.queue:
			queued = append(queued, r)
		case <-time.After(abortWait):
			return queued
		}
	}
}

func (k *Kernel) execute(r request, cell executeRequest) object {
	isStored := cell.StoreHistory && !cell.Silent
	if isStored {
		k.history = append(k.history, historyEntry{input: cell.Code})
	}
	out := &cellOutput{streams: k.output, parent: r.header, count: len(k.history), isSilent: cell.Silent}
	out.publish("execute_input", object{"code": cell.Code, "execution_count": out.count})
	k.output.directTo(out)
	failure := k.run(cell.Code, out)
	if isStored {
		k.history[out.count-1].output = out.result
	}
	reply := object{"payload": []object{}, "user_expressions": object{}}
	if failure != nil {
		// Front ends show the traceback alone, so it repeats the message.
		reply = errorReply(redact.URLs(failure.Message), strings.Split(shell.Colour(*failure), "\n"))
		out.publish("error", object{"ename": reply["ename"], "evalue": reply["evalue"], "traceback": reply["traceback"]})
	}
	k.output.flush()
	reply["execution_count"] = out.count
	return reply
}

func (k *Kernel) run(code string, out *cellOutput) *interp.Diagnostic {
	if k.shell == nil {
		return &interp.Diagnostic{Message: "ferro could not start: " + k.failure.Error(), Details: []interp.Detail{
			{Label: "hint", Text: "mend that, and then restart the kernel"},
		}}
	}
	out.webURL = k.shell.WebURL()
	return k.shell.RunCell(out.count, code, out)
}
