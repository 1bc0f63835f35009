"""Opening a class: from a file in any of the forms that dimsolve reads, or from an expression that names one."""
