declare module "chrome-native-messaging" {
  import { Transform } from "node:stream";

  export class Input extends Transform {}
  export class Output extends Transform {}
}
