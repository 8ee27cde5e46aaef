package main

// cases lists the measurements by the name that picks them on the command line.
var cases = map[string]func(*bench){
	"act":             study,
	"action":          actionCost,
	"extensions":      extensions,
	"growth":          func(b *bench) { b.grow(loopRows, nil) },
	"growth-act":      func(b *bench) { b.grow(actRows, nil) },
	"growth-github":   growthOnGitHub,
	"growth-plans":    growthOfPlans,
	"growth-servers":  growthOfServers,
	"growth-steering": func(b *bench) { b.grow(steeringRows, nil) },
	"hooks":           func(b *bench) { hooks(b.small(), "", hookBound) },
	"hooks-large":     func(b *bench) { hooks(b.large(), ", large", largeBound) },
	"import":          importInstance,
	"items":           workItems,
	"large-file":      largeFile,
	"list":            listing,
	"loop":            func(b *bench) { oneLoop(b.small(), "", readBound) },
	"loop-large":      func(b *bench) { oneLoop(b.large(), ", large", largeBound) },
	"noisy-gate":      noisyGate,
	"parallel-gates":  parallelGates,
	"plan":            planCases,
	"report":          reportPage,
	"runner":          runners,
	"workspace":       workspaceInProjects,
	"workspace-large": workspaceInLargeTree,
}
