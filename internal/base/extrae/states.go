package extrae

// The states of a thread.
const (
	StateIdle               = 0
	StateRunning            = 1
	StateNotCreated         = 2
	StateReceiving          = 3
	StateSending            = 4
	StateSynchronization    = 5
	StateProbing            = 6
	StateForkJoin           = 7
	StateWaiting            = 8
	StateImmediateSend      = 10
	StateImmediateReceive   = 11
	StateIO                 = 12
	StateGroupCommunication = 13
	StateTracingDisabled    = 14
	StateOthers             = 15
	StateSendReceive        = 16
	StateMemoryTransfer     = 17
	StateRemoteAccess       = 20
)
