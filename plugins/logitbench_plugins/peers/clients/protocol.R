# The program's side of logitbench's protocol, for the R clients beside this file.

in_folder <- function(name) file.path(Sys.getenv("LOGITBENCH_FOLDER"), name)

read_array <- function(name, type = "double") {
  size <- if (type == "double") 8 else 4
  readBin(in_folder(name), type, file.size(in_folder(name)) / size, size, endian = "little")
}

write_array <- function(values, name) writeBin(values, in_folder(name), endian = "little")

answer <- function(...) {
  cat("@lb ", gsub("\n", " ", paste(...), fixed = TRUE), "\n", sep = "")
  flush(stdout())
}

skip <- function(reason) stop(errorCondition(reason, class = "skip"))

# X is a matrix or a dgCMatrix, as the solver is declared with layout="columns".
read_problem <- function(settings) {
  number <- function(name) as.numeric(settings[[name]])
  shape <- as.integer(c(number("n"), number("p")))
  X <- read_array("X")
  if (settings$storage == "csc") {
    X <- Matrix::sparseMatrix(
      i = read_array("X.indices", "integer"), p = read_array("X.starts", "integer"),
      x = X, dims = shape, index1 = FALSE
    )
  } else {
    dim(X) <- shape
  }
  list(
    settings = settings, task = settings$task, X = X, y = read_array("y", "integer"),
    weights = read_array("weights"), classes = number("classes"), intercept = number("intercept") == 1,
    alpha = number("alpha"), l1_ratio = number("l1_ratio"),
    alphas = if (settings$task != "fit") read_array("alphas"),
    folds = if (settings$task == "cv") read_array("folds", "integer")
  )
}

# `prepare(problem)` gives a list of three functions, of which only the second is timed:
#   set_level(level)  takes a tolerance, or NA for the defaults
#   fit()             gives a model
#   write(model)      writes w, and gives what is to follow the "ok"
serve <- function(version, prepare) {
  input <- file("stdin", "r")
  settings <- list()
  solver <- level <- model <- NULL
  answer("ready", version)
  while (length(line <- readLines(input, 1))) {
    words <- strsplit(line, " ", fixed = TRUE)[[1]]
    tryCatch(
      switch(words[1],
        set = settings[[words[2]]] <- paste(words[-(1:2)], collapse = " "),
        load = {
          solver <- model <- NULL
          solver <- prepare(read_problem(settings))
          gc(full = FALSE) # or the fit would pay to collect what loading has left
          answer("ok")
        },
        fit = {
          if (!identical(level, words[2])) {
            level <- words[2]
            solver$set_level(if (level == "default") NA else as.numeric(level))
          }
          started <- unclass(Sys.time())
          model <- solver$fit()
          answer("done", sprintf("%.9f", unclass(Sys.time()) - started))
        },
        write = answer("ok", solver$write(model))
      ),
      skip = function(refusal) answer("skip", conditionMessage(refusal)),
      error = function(error) answer("error", conditionMessage(error))
    )
  }
}

options(warn = -1) # most fits on a ladder are meant to stop early, and the harness judges
