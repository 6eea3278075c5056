// The playground's tests, in Chromium. The argument is the path of `langyard`.

import { after } from "node:test";
import { closeBrowser } from "./harness";
import "./editing";
import "./tabs";
import "./guards";
import "./files";
import "./codemirror";

after(closeBrowser);
