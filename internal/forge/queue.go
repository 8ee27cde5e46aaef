package forge

// Queue is how a pull request stands with the merge queue of its base.
type Queue struct {
	// Required says that the base takes merges only from a queue, and Entered that the pull request is in it.
	Required, Entered bool
}
