import { startCopying } from "./copying.js";
import { showFeatures } from "./features.js";
import { startFilters } from "./filters.js";
import { startInspector } from "./inspector.js";
import { startLinks } from "./links.js";
import { startSupport } from "./support.js";
import { startTable } from "./table.js";

startCopying();
startSupport();
showFeatures();
startFilters();
startTable();
startLinks();
startInspector();
