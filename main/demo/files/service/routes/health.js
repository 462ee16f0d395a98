export default () => ({ healthy: true });
