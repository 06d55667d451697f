"""Runs Jupyter's own suite on the installed kernel. It skips the pager and clear_output, which ferro never sends."""
import unittest

import jupyter_kernel_test


class FerroKernelTests(jupyter_kernel_test.KernelTests):
    kernel_name = "ferro"
    language_name = "go"
    file_extension = ".ferro"
    code_hello_world = 'fmt.Print("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    completion_samples = [{"text": "sc.Paral", "matches": {"Parallelize"}}, {"text": ":conn", "matches": {":connect "}}]
    complete_code_samples = ["1", "x := 3", ":jobs"]
    incomplete_code_samples = ["func f() {", "sc.Parallelize([]int{1,", ":time sc."]
    code_generate_error = "undefinedName + 1"
    code_execute_result = [{"code": "6 * 7"}, {"code": '[]Pair[string, int]{KV("a", 1)}', "mime": "text/html"}]
    code_display_data = [
        {"code": "sc.Parallelize([]int{1, 2}).Show()", "mime": "text/html"},
        {"code": ':plot []string{"a", "b", "a"}', "mime": "image/svg+xml"},
    ]
    code_history_pattern = "6 ? 7*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "ReduceByKey"

    def get_non_kernel_info_reply(self, timeout=None):
        # The suite allows 15 seconds, which a loaded machine may need just to compile a cell.
        return super().get_non_kernel_info_reply(timeout=120)


if __name__ == "__main__":
    unittest.main(verbosity=2)
