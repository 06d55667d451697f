// Package compute runs the plan of a stage in a task.
//
// A task asks the stage's last node for its partition. Each operator asks its parents in turn, and they push batches of
// about a thousand rows back through a callback, so a whole stage is one nest of loops on one goroutine. Users'
// functions are kernels, each of which runs over a whole batch. run.go maps every plan.Op to the code that runs it.
//
// Every operator keeps to these rules:
//
//   - A batch is read-only, and lent for the length of one call. What its elements point to stays valid for ever.
//   - A function that may write through its argument gets a deep copy wherever the rows are shared.
//   - An operator that holds rows reports their bytes with hold, and spills when they pass its share of memory.
//   - Unless it spills, an operator gives the same rows in the same order however its input is cut into batches.
//   - The fields that plan.Node.Unread lists hold no data, and need not be copied.
package compute
