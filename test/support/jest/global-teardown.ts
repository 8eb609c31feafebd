import { cleanUp } from '../clean-up';

export default () => cleanUp();
