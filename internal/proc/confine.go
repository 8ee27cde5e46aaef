package proc

// Fence says which files a process and its descendants can use.
type Fence struct {
	Read Region
	// Write is nil when writing is not limited.
	Write *Region
	// Env is set for the process only if Landlock alone has to deny it reading.
	Env map[string]string
}

// Region is all that lies below an allowed path and not below a denied one. An
// allowed path inside a denied one is in the region.
//
// Landlock can only allow, so a directory above a denied path is allowed entry
// by entry, and a file that is later made directly in it is outside the region.
// A fence that limits only reading has no such gap, if the system grants a
// mount namespace.
type Region struct{ Allow, Deny []string }
