# Time R bnlearn on one table: TASK TABLE. The output is that of run_peer.py.
options(warn = -1)
suppressMessages(library(bnlearn))
given <- commandArgs(trailingOnly = TRUE)
table <- read.csv(given[2], colClasses = "factor", na.strings = "", check.names = FALSE)
learn <- function(rows) {
  if (given[1] == "hc") hc(rows, score = "bde", iss = 1) else pc.stable(rows, test = "mi", alpha = 0.05)
}
invisible(learn(table[, 1:4]))
times <- c()
while (length(times) < 15 && sum(times) < 1.5) {
  times <- c(times, sum(system.time(graph <- learn(table))[1:2]))
}
cat(min(times), paste(arcs(graph)[, 1], arcs(graph)[, 2], sep = "\t"), sep = "\n")
