package conf

// Packages names the modules that imports may come from, besides those of the nearest go.mod.
var Packages = define("ferro.packages", "", list("modules"),
	"Modules that imports may come from, each as `PATH@VERSION`. Also `--packages`.")
